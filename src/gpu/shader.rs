//! Puts a shader together: its bindings, its table of constants, and the way to each buffer and global.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::heaps::Place;
use super::text::{Dialect, OPAQUE};

/// Threads in a workgroup.
pub const GROUP: usize = 256;

/// How a shader uses a binding. A heap takes the strongest use of any buffer in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Access {
    Read,
    Write,
    Atomic,
}

/// A buffer as one shader reaches it.
#[derive(Clone)]
pub struct Array {
    binding: usize,
    offset: String,
    /// Its length, from the table.
    pub words: String,
    atomic: bool,
}

impl Array {
    fn at(&self, index: &str) -> String {
        format!("heap{}[{} + {index}]", self.binding, self.offset)
    }

    pub fn get(&self, index: &str) -> String {
        if self.atomic { format!("atomicLoad(&{})", self.at(index)) } else { self.at(index) }
    }

    /// Four words from `4 * quad`, as a vector. The shader must have [asked for that](Shader::read_in_fours).
    pub fn get_four(&self, quad: &str) -> String {
        format!("fours{}[({} >> 2u) + {quad}]", self.binding, self.offset)
    }

    pub fn set(&self, index: &str, value: &str) -> String {
        if self.atomic {
            format!("atomicStore(&{}, {value});", self.at(index))
        } else {
            format!("{} = {value};", self.at(index))
        }
    }

    pub fn raise(&self, index: &str, value: &str) -> String {
        format!("atomicMax(&{}, {value});", self.at(index))
    }

    /// Adds, and gives what was there before.
    pub fn add(&self, index: &str, value: &str) -> String {
        format!("atomicAdd(&{}, {value})", self.at(index))
    }
}

/// A shader in the making. Only structure enters its text, which is the key to its pipeline.
pub struct Shader {
    pub table: Vec<u32>,
    /// The heaps that it binds, in order.
    heaps: Vec<(usize, Access)>,
    /// Those of them that it binds again, as vectors.
    in_fours: BTreeSet<usize>,
    pub values: Access,
    pub text: String,
    pub groups: [u32; 2],
    /// Where the table has the x and y of the first workgroup, which are zero unless a slice is being run.
    pub first_group: usize,
}

impl Shader {
    /// Starts a shader that uses these buffers, and gives the way to each.
    pub fn new(buffers: &[(Place, Access)], values: Access) -> (Self, Vec<Array>) {
        let mut shader = Self {
            table: OPAQUE.to_vec(),
            heaps: Vec::new(),
            in_fours: BTreeSet::new(),
            values,
            text: String::new(),
            groups: [1, 1],
            first_group: 0,
        };
        for &(place, access) in buffers {
            match shader.heaps.iter_mut().find(|(heap, _)| *heap == place.heap) {
                Some((_, strongest)) => *strongest = access.max(*strongest),
                None => shader.heaps.push((place.heap, access)),
            }
        }
        let arrays = buffers.iter().map(|(place, _)| {
            let binding = shader.heaps.iter().position(|(heap, _)| *heap == place.heap).unwrap_or(0);
            Array {
                binding,
                offset: shader.constant(place.offset),
                words: shader.constant(place.words),
                atomic: shader.heaps[binding].1 == Access::Atomic,
            }
        });
        let arrays = arrays.collect();
        (shader, arrays)
    }

    /// Lets an array that the shader does not write be read four words at a time.
    pub fn read_in_fours(&mut self, array: &Array) {
        self.in_fours.insert(array.binding);
    }

    /// The heap behind each binding that follows the globals.
    pub fn bound(&self) -> impl Iterator<Item = (usize, Access)> {
        self.heaps.iter().copied().chain(self.in_fours.iter().map(|&binding| self.heaps[binding]))
    }

    /// An expression for `bits` that does not put them in the text.
    pub fn constant(&mut self, bits: u32) -> String {
        let at = self.table.len();
        self.table.push(bits);
        format!("c{at}")
    }

    /// Runs `count` workgroups. They are folded into two dimensions, since one holds only 65,535.
    pub fn in_a_row(&mut self, count: usize) {
        let rows = count.div_ceil(65_535).max(1);
        self.groups = [count.div_ceil(rows) as u32, rows as u32];
    }

    /// Completes the text. `main` sees `thread`, and its workgroup as `group` and as the number `flat`.
    pub fn finish(mut self, dialect: Dialect, threads: usize, declarations: &str, main: &str) -> Self {
        self.first_group = self.table.len();
        let [first_x, first_y, across] = [0, 0, self.groups[0]].map(|word| self.constant(word));
        self.table.resize(self.table.len().next_multiple_of(4), 0);
        let storage = |access: Access| match access {
            Access::Read => ("read", "u32"),
            Access::Write => ("read_write", "u32"),
            Access::Atomic => ("read_write", "atomic<u32>"),
        };
        let mut text = String::from(if dialect == Dialect::Fenced { include_str!("wgsl/fma.wgsl") } else { "" });
        let _ = writeln!(text, "@group(0) @binding(0) var<uniform> table: array<vec4<u32>, {}>;", self.table.len() / 4);
        let fixed = [("values".to_owned(), self.values), ("tallies".to_owned(), Access::Atomic)];
        let heaps = self.heaps.iter().enumerate().map(|(at, &(_, access))| (format!("heap{at}"), access));
        for ((name, access), binding) in fixed.into_iter().chain(heaps).zip(1..) {
            let (mode, element) = storage(access);
            let _ = writeln!(text, "@group(0) @binding({binding}) var<storage, {mode}> {name}: array<{element}>;");
        }
        for (&heap, binding) in self.in_fours.iter().zip(3 + self.heaps.len()..) {
            let mode = storage(self.heaps[heap].1).0;
            let _ = writeln!(text, "@group(0) @binding({binding}) var<storage, {mode}> fours{heap}: array<vec4<u32>>;");
        }
        text.push_str(include_str!("wgsl/exact.wgsl"));
        let constant = |at: usize| format!("    let c{at} = table[{}][{}];\n", at / 4, at % 4);
        let constants: String = (0..self.table.len()).map(constant).collect();
        let _ = write!(
            text,
            "{declarations}
@compute @workgroup_size({threads})
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) in_slice: vec3<u32>) {{
    {constants}    let group = in_slice.xy + vec2({first_x}, {first_y});
    let flat = group.y * {across} + group.x;
{main}}}
"
        );
        Self { text, ..self }
    }
}
