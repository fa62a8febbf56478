//! Records dispatches and submits them in short batches, timing them if asked.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::device::Device;
use crate::ir::machine::{MachineError, StageTimes};

/// Dispatches in a submission: enough to hide its cost, and few enough to stay clear of a display's watchdog.
const BATCH: usize = 48;
/// Submissions that may be waiting, so that the device never idles and memory stays bounded.
const IN_FLIGHT: usize = 3;

/// A shader with all that it binds.
#[derive(Clone)]
pub struct Dispatch {
    pub pipeline: wgpu::ComputePipeline,
    pub bindings: wgpu::BindGroup,
    pub groups: [u32; 2],
    pub table: wgpu::Buffer,
    /// As in [`Shader::first_group`](super::shader::Shader::first_group).
    pub first_group: usize,
}

struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    staging: wgpu::Buffer,
    times: StageTimes,
}

pub struct Queue {
    device: Arc<Device>,
    recorded: Vec<(&'static str, Arc<Dispatch>)>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    timer: Option<Timer>,
}

impl Queue {
    pub fn new(device: Arc<Device>) -> Self {
        Self { device, recorded: Vec::new(), in_flight: VecDeque::new(), timer: None }
    }

    pub fn push(&mut self, stage: &'static str, dispatch: Arc<Dispatch>) -> Result<(), MachineError> {
        self.recorded.push((stage, dispatch));
        if self.recorded.len() == BATCH { self.submit() } else { Ok(()) }
    }

    /// Submits what is recorded.
    pub fn submit(&mut self) -> Result<(), MachineError> {
        let encoder = self.encode()?;
        self.in_flight.extend(self.device.queue.submit([encoder.finish()]));
        if self.in_flight.len() > IN_FLIGHT {
            self.device.wait(self.in_flight.pop_front())?;
        }
        Ok(())
    }

    /// An encoder that begins with whatever is recorded and not yet submitted.
    pub fn encode(&mut self) -> Result<wgpu::CommandEncoder, MachineError> {
        let fresh = || self.device.device.create_command_encoder(&Default::default());
        let (recorded, mut encoder) = (std::mem::take(&mut self.recorded), fresh());
        // Some adapters can only mark the time between passes, so timing takes a pass for each dispatch.
        for (at, dispatches) in (0..).zip(recorded.chunks(if self.timer.is_some() { 1 } else { BATCH })) {
            let timestamp_writes = self.timer.as_ref().map(|timer| wgpu::ComputePassTimestampWrites {
                query_set: &timer.queries,
                beginning_of_pass_write_index: Some(2 * at),
                end_of_pass_write_index: Some(2 * at + 1),
            });
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            for (_, dispatch) in dispatches {
                pass.set_pipeline(&dispatch.pipeline);
                pass.set_bind_group(0, &dispatch.bindings, &[]);
                pass.dispatch_workgroups(dispatch.groups[0], dispatch.groups[1], 1);
            }
        }
        let Some(timer) = self.timer.as_mut().filter(|_| !recorded.is_empty()) else { return Ok(encoder) };
        encoder.resolve_query_set(&timer.queries, 0..2 * recorded.len() as u32, &timer.resolved, 0);
        encoder.copy_buffer_to_buffer(&timer.resolved, 0, &timer.staging, 0, None);
        let period = f64::from(self.device.queue.get_timestamp_period());
        self.device.fetch(encoder, &timer.staging, 4 * recorded.len(), &mut |words| {
            for ((stage, _), marks) in recorded.iter().zip(words.chunks(4)) {
                let [start, end] = [0, 2].map(|at| u64::from(marks[at + 1]) << 32 | u64::from(marks[at]));
                timer.times.add(stage, Duration::from_nanos((end.saturating_sub(start) as f64 * period) as u64));
            }
        })?;
        Ok(fresh())
    }

    /// Starts or stops timing, where the adapter can, and returns the times so far.
    pub fn profile(&mut self, on: bool) -> StageTimes {
        use wgpu::BufferUsages as Usage;
        let device = &self.device;
        let timer = || {
            let queries =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * BATCH as u32 };
            Some(Timer {
                queries: device.device.create_query_set(&queries),
                resolved: device.buffer(4 * BATCH, Usage::QUERY_RESOLVE | Usage::COPY_SRC).ok()?,
                staging: device.buffer(4 * BATCH, Usage::MAP_READ | Usage::COPY_DST).ok()?,
                times: StageTimes::default(),
            })
        };
        let timer = (on && device.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)).then(timer).flatten();
        std::mem::replace(&mut self.timer, timer).map(|timer| timer.times).unwrap_or_default()
    }
}
