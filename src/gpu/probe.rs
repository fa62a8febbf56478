//! Finds how floats must be written for an adapter, by running every primitive on awkward inputs.

use std::sync::Arc;

use super::Gpu;
use super::device::Device;
use super::text::Dialect;
use crate::ir::formulas::hash;
use crate::ir::machine::{Machine, MachineError};
use crate::ir::op::Op;
use crate::ir::word::{Int, flushed};
use crate::ir::{
    Action, Buffer, BufferId, Domain, Effect, GlobalId, Kernel, Node, NodeId, Pass, Plan, Program, Shape, Space,
};

const SPECIAL: [f32; 12] =
    [0.0, -0.0, 1.0, -1.0, 3.0, 0.1, 1e-20, -1.5e-38, 1.2e-38, f32::MAX, f32::NEG_INFINITY, f32::NAN];
const CASES: usize = 4096;

/// The fastest dialect that gives the right bits, or why there is none.
pub fn dialect(device: &Arc<Device>) -> Result<Dialect, String> {
    let emulates = device.device.features().contains(wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64);
    let dialects: &[Dialect] = match device.info.device_type {
        wgpu::DeviceType::Cpu if emulates => &[Dialect::Fenced],
        _ => &[Dialect::Fused, Dialect::FusedAndFlushed, Dialect::Fenced][..2 + usize::from(emulates)],
    };
    let (program, mut fault) = (Arc::new(program()), String::new());
    for &dialect in dialects {
        match first_difference(&program, device, dialect).map_err(|error| error.0)? {
            Some(difference) => fault = format!("its arithmetic is not exact ({difference})"),
            None => return Ok(dialect),
        }
    }
    Err(fault)
}

/// Every triple of special values, and then ordinary ones with busy mantissas.
fn inputs(argument: u32) -> Vec<u32> {
    let input = |case: usize| match case < SPECIAL.len().pow(3) {
        true => flushed(SPECIAL[case / SPECIAL.len().pow(argument) % SPECIAL.len()]),
        false => hash(Int(case as u32 * 3 + argument), Int(0x9e37_79b9)).0 & 0x83ff_ffff | 0x3e00_0000,
    };
    (0..CASES).map(input).collect()
}

/// One kernel that stores each float primitive of three inputs, and some chains that a compiler might merge.
fn program() -> Program {
    let shape = Shape { width: CASES as u32, height: 1, stride: CASES as u32 };
    let mut buffers: Vec<Buffer> = (0..3).map(|argument| Buffer::Table(inputs(argument))).collect();
    let mut nodes = vec![Node::Lane(0)];
    nodes.extend((0..3).map(|table| Node::Lookup { table: BufferId(table), index: NodeId(0) }));
    let (a, b, c) = (NodeId(1), NodeId(2), NodeId(3));
    let constants = [4, 5, 6, 7].map(NodeId);
    nodes.extend([0.0, -0.0, 1.0, 0.1].map(|value: f32| Node::Literal(value.to_bits())));
    let mut effects = Vec::new();
    let mut store = |op: Op, [a, b, c]: [NodeId; 3]| {
        let value = NodeId::at(nodes.len());
        nodes.push(Node::Apply { op, args: std::array::from_fn(|at| *[a, b, c].get(at).unwrap_or(&a)), part: 0 });
        effects.push(Effect::Store { buffer: BufferId::at(buffers.len()), value });
        buffers.push(Buffer::Grid(shape));
        value
    };
    for op in [Op::FDiv, Op::Fma, Op::FSqrt, Op::FFloor, Op::FAbs, Op::FMin, Op::FMax, Op::FLe, Op::FEq] {
        store(op, [a, b, c]);
    }
    for (op, constant) in constants.into_iter().flat_map(|it| [(Op::FMin, it), (Op::FMax, it)]) {
        store(op, [a, constant, c]);
        store(op, [constant, a, c]);
    }
    let (product, sum, less) = (store(Op::FMul, [a, b, c]), store(Op::FAdd, [a, b, c]), store(Op::FLt, [a, b, c]));
    for (op, args) in [
        (Op::FAdd, [product, c, c]),
        (Op::FSub, [sum, a, a]),
        (Op::FSub, [a; 3]),
        (Op::FEq, [a; 3]),
        (Op::Select, [less, b, a]),
    ] {
        store(op, args);
    }
    let kernel = Kernel { domain: Domain::Grid(shape), nodes, effects, loops: Vec::new() };
    let mut plans: [Vec<Pass>; Plan::ALL.len()] = Default::default();
    plans[Plan::Start as usize].push(Pass { stage: "probe", every: 1, action: Action::Run(kernel) });
    Program { space: Space::default(), buffers, globals: vec![0; GlobalId::FIXED], pools: Vec::new(), limit: 0, plans }
}

fn first_difference(
    program: &Arc<Program>,
    device: &Arc<Device>,
    dialect: Dialect,
) -> Result<Option<String>, MachineError> {
    let Action::Run(kernel) = &program.plan(Plan::Start)[0].action else { return Ok(None) };
    let mut gpu = Gpu::new(program.clone(), (device.clone(), dialect))?;
    gpu.run(Plan::Start, 0..1)?;
    let mut results = Vec::new();
    for buffer in kernel.effects.iter().flat_map(Effect::buffers) {
        gpu.read(buffer, &mut |words| results.push(words.to_vec()))?;
    }
    let (inputs, mut values) = ([0, 1, 2].map(inputs), Vec::new());
    for case in 0..CASES {
        kernel.evaluate(&mut values, |node, _| node.buffer().map_or(0, |table| inputs[table.index()][case]));
        for (effect, results) in kernel.effects.iter().zip(&results) {
            let node = effect.inputs()[0].index();
            let Node::Apply { op, args, .. } = kernel.nodes[node] else { continue };
            let [wanted, got] = [values[node], results[case]].map(f32::from_bits);
            if wanted.to_bits() != got.to_bits() && !(wanted.is_nan() && got.is_nan()) {
                let args: Vec<f32> =
                    args[..op.arity().0].iter().map(|arg| f32::from_bits(values[arg.index()])).collect();
                return Ok(Some(format!("{op:?} of {args:?} gave {got:?} and not {wanted:?}")));
            }
        }
    }
    Ok(None)
}
