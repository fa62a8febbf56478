//! Finds and opens adapters, and turns wgpu's callbacks and error scopes into results.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Instant;

use super::probe;
use super::shader::{Access, Shader};
use super::text::Dialect;
use crate::ir::machine::{MachineError, describe_bytes};

/// A graphics adapter on this machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adapter {
    /// As its driver names it.
    pub name: String,
    /// `vulkan`, `metal` or `dx12`.
    pub api: String,
    /// Whether it is a program that runs on the CPU.
    pub software: bool,
    /// Why it cannot be used, if it cannot.
    pub fault: Option<String>,
}

/// An open adapter. There is one for each in a process, shared by its simulations.
pub struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    pub limits: wgpu::Limits,
    /// The first error that no scope caught. Nothing is trusted after it.
    failure: Arc<Mutex<Option<String>>>,
    /// By text, each with when it was last asked for.
    pipelines: Mutex<HashMap<String, (Slot, Instant)>>,
}

/// Each pipeline has a lock of its own, so that simulations which start together compile it once.
type Slot = Arc<Mutex<Option<wgpu::ComputePipeline>>>;

/// Enough for a dozen scenarios. A day of editing would otherwise keep the shaders of every save.
const MOST_PIPELINES: usize = 512;

/// A device, and how to write floats for it.
pub type Opened = (Arc<Device>, Dialect);

struct Candidate {
    adapter: wgpu::Adapter,
    opened: std::sync::OnceLock<Result<Opened, String>>,
}

/// Every adapter, the most promising first.
static CANDIDATES: LazyLock<Vec<Candidate>> = LazyLock::new(|| {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let descriptor = descriptor.with_env();
    let backends = descriptor.backends;
    let mut adapters = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::Cpu => 3,
        _ => 2,
    });
    adapters.into_iter().map(|adapter| Candidate { adapter, opened: Default::default() }).collect()
});

impl Candidate {
    fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    fn open(&self) -> Result<Opened, String> {
        let open = || {
            let device = Arc::new(Device::new(&self.adapter)?);
            Ok((device.clone(), probe::dialect(&device)?))
        };
        self.opened.get_or_init(open).clone()
    }
}

/// The adapters on this machine, the preferred one first. Each is opened and checked for exact arithmetic.
pub fn adapters() -> Vec<Adapter> {
    let describe = |candidate: &Candidate| {
        let info = candidate.adapter.get_info();
        Adapter {
            name: info.name,
            api: info.backend.to_string(),
            software: candidate.is_software(),
            fault: candidate.open().err(),
        }
    };
    CANDIDATES.iter().map(describe).collect()
}

/// The best adapter that passes the probe, among those whose name contains `name`.
pub fn open(software: bool, name: Option<&str>) -> Result<Opened, MachineError> {
    let named = |it: &&Candidate| {
        name.is_none_or(|name| it.adapter.get_info().name.to_lowercase().contains(&name.to_lowercase()))
    };
    let mut faults = Vec::new();
    for candidate in CANDIDATES.iter().filter(named).filter(|it| software || !it.is_software()) {
        match candidate.open() {
            Ok(opened) => return Ok(opened),
            Err(fault) => faults.push(format!("{} cannot be used: {fault}", candidate.adapter.get_info().name)),
        }
    }
    Err(MachineError(match name {
        _ if !faults.is_empty() => faults.join("; "),
        Some(name) => format!("no GPU adapter has `{name}` in its name"),
        None => {
            "no GPU adapter was found: install a Vulkan, Metal or DirectX 12 driver, or use the CPU back end".into()
        }
    }))
}

impl Device {
    fn new(adapter: &wgpu::Adapter) -> Result<Self, String> {
        let useful = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & useful,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| error.to_string())?;
        let failure: Arc<Mutex<Option<String>>> = Arc::default();
        let note = {
            let failure = failure.clone();
            move |message: String| _ = failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(message)
        };
        let lost = note.clone();
        device.set_device_lost_callback(move |_, message| lost(format!("the device was lost: {message}")));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| note(error.to_string())));
        Ok(Self {
            info: adapter.get_info(),
            limits: device.limits(),
            device,
            queue,
            failure,
            pipelines: Mutex::default(),
        })
    }

    pub fn name(&self) -> &str {
        &self.info.name
    }

    pub fn has_compiled(&self, shader: &Shader) -> bool {
        self.pipelines.lock().unwrap_or_else(PoisonError::into_inner).contains_key(&shader.text)
    }

    fn failed(&self, cause: impl std::fmt::Display) -> MachineError {
        let first = self.failure.lock().unwrap_or_else(PoisonError::into_inner).clone();
        MachineError(format!("{} failed: {}", self.name(), first.unwrap_or_else(|| cause.to_string())))
    }

    /// Runs `make`, and returns the error that it raises as a value.
    fn checked<T>(&self, make: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
        let filters = [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let made = make();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        (made, errors.into_iter().next())
    }

    /// A zeroed buffer.
    pub fn buffer(&self, words: usize, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, MachineError> {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: 4 * words.max(4) as u64, usage, mapped_at_creation: false };
        match self.checked(|| self.device.create_buffer(&descriptor)) {
            (buffer, None) => Ok(buffer),
            (_, Some(wgpu::Error::OutOfMemory { .. })) => Err(MachineError(format!(
                "this scenario is too large for {}: it ran out of memory when asked for {} more",
                self.name(),
                describe_bytes(descriptor.size)
            ))),
            (_, Some(other)) => Err(self.failed(other)),
        }
    }

    pub fn write(&self, buffer: &wgpu::Buffer, offset: usize, words: &[u32]) {
        self.queue.write_buffer(buffer, 4 * offset as u64, bytemuck::cast_slice(words));
    }

    /// Waits for a submission, or for all of them.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), MachineError> {
        self.device
            .poll(wgpu::PollType::Wait { submission_index, timeout: None })
            .map_err(|error| self.failed(error))?;
        let healthy = self.failure.lock().unwrap_or_else(PoisonError::into_inner).is_none();
        if healthy { Ok(()) } else { Err(self.failed("")) }
    }

    /// Submits `encoder`, which copies into `staging`, and shows `visit` the first `words` of that.
    pub fn fetch(
        &self,
        encoder: wgpu::CommandEncoder,
        staging: &wgpu::Buffer,
        words: usize,
        visit: &mut dyn FnMut(&[u32]),
    ) -> Result<(), MachineError> {
        let submission = self.queue.submit([encoder.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, ..4 * words as u64, move |outcome| _ = sender.send(outcome));
        self.wait(submission)?;
        // Another thread's poll may be the one that runs the callback.
        mapped.recv().map_err(|error| self.failed(error))?.map_err(|error| self.failed(error))?;
        visit(bytemuck::cast_slice(&staging.get_mapped_range(..4 * words as u64).map_err(|error| self.failed(error))?));
        staging.unmap();
        Ok(())
    }

    /// Compiles a shader with every run-time check but the count of each loop's rounds, which searches would feel.
    #[allow(unsafe_code, reason = "leaving out a check is unsafe")]
    fn module(&self, text: &str) -> wgpu::ShaderModule {
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(text.into()) };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: the check guards against endless loops. Each of ours counts up to a bound that it does not change.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }

    fn slot(&self, text: &str) -> Slot {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = pipelines.remove(text).map(|(slot, _)| slot).unwrap_or_default();
        if pipelines.len() >= MOST_PIPELINES {
            let oldest = pipelines.values().map(|&(_, asked)| asked).min();
            pipelines.retain(|_, (_, asked)| Some(*asked) != oldest);
        }
        pipelines.insert(text.to_owned(), (slot.clone(), Instant::now()));
        slot
    }

    /// The pipeline for a shader, compiled only if no earlier one had the same text.
    pub fn pipeline(&self, shader: &Shader) -> Result<wgpu::ComputePipeline, MachineError> {
        let slot = self.slot(&shader.text);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = &*slot {
            return Ok(pipeline.clone());
        }
        let uses = [shader.values, Access::Atomic].into_iter().chain(shader.bound().map(|(_, access)| access));
        let storage = uses.map(|access| wgpu::BufferBindingType::Storage { read_only: access == Access::Read });
        let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries: Vec<_> =
            [wgpu::BufferBindingType::Uniform].into_iter().chain(storage).zip(0..).map(entry).collect();
        if entries.len() - 1 > self.limits.max_storage_buffers_per_shader_stage as usize
            || 4 * shader.table.len() as u64 > self.limits.max_uniform_buffer_binding_size
        {
            return Err(MachineError(format!(
                "this scenario is too large for {}: a kernel needs more than it can bind",
                self.name()
            )));
        }
        let device = &self.device;
        let (module, rejected) = self.checked(|| self.module(&shader.text));
        if let Some(error) = rejected {
            let messages = pollster::block_on(module.get_compilation_info()).messages;
            return Err(self.failed(messages.first().map_or(error.to_string(), |first| first.message.clone())));
        }
        let compile = || {
            let bindings =
                device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
            let layout = wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&bindings)],
                immediate_size: 0,
            };
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&device.create_pipeline_layout(&layout)),
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        };
        let (pipeline, error) = self.checked(compile);
        error.map_or(Ok(()), |error| Err(self.failed(error)))?;
        Ok(slot.insert(pipeline).clone())
    }
}
