//! Packs a program's buffers into a few large ones, so that a scenario's size never sets the number of bindings.

use super::device::Device;
use crate::ir::machine::{MachineError, describe_bytes, require_memory};

/// Buffers start on a multiple of this many words, which keeps their rows aligned for coalescing.
const ALIGNMENT: usize = 64;

/// Where a buffer is, in words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub heap: usize,
    pub offset: u32,
    pub words: u32,
}

/// Buffers of one class share heaps. Classes are kept apart so that most bindings can be read-only, and few atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Column,
    Grid,
    Accumulator,
}

#[derive(Default)]
pub struct Heaps {
    pub buffers: Vec<wgpu::Buffer>,
}

impl Heaps {
    /// Zeroed places for buffers of these classes and lengths, in new heaps.
    pub fn allocate(&mut self, device: &Device, wanted: &[(Class, usize)]) -> Result<Vec<Place>, MachineError> {
        let limit = (device.limits.max_storage_buffer_binding_size.min(device.limits.max_buffer_size) / 4).min(1 << 31)
            as usize;
        let mut sizes: Vec<(Class, usize)> = Vec::new();
        let mut places = Vec::new();
        for &(class, words) in wanted {
            if words > limit {
                let (needed, most) = (describe_bytes(4 * words as u64), describe_bytes(4 * limit as u64));
                return Err(MachineError(format!(
                    "this scenario is too large for {}: one of its buffers needs {needed}, and the adapter allows {most}",
                    device.name()
                )));
            }
            let heap =
                sizes.iter().position(|&(kind, used)| kind == class && used + words <= limit).unwrap_or_else(|| {
                    sizes.push((class, 0));
                    sizes.len() - 1
                });
            places.push(Place { heap: self.buffers.len() + heap, offset: sizes[heap].1 as u32, words: words as u32 });
            sizes[heap].1 = (sizes[heap].1 + words).next_multiple_of(ALIGNMENT).min(limit);
        }
        if device.info.device_type != wgpu::DeviceType::DiscreteGpu {
            require_memory(sizes.iter().map(|&(_, words)| 4 * words as u64).sum())?;
        }
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        for (_, words) in sizes {
            self.buffers.push(device.buffer(words, usage)?);
        }
        Ok(places)
    }

    pub fn bytes(&self) -> u64 {
        self.buffers.iter().map(wgpu::Buffer::size).sum()
    }
}
