//! `morphogen devices`

use morphogen::Simd;

use crate::report::{self, Outcome};

pub fn execute() -> Outcome {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    report::result(format_args!("cpu  {}, {threads} threads", Simd::Auto.name()))?;
    morphogen::adapters().into_iter().try_for_each(|adapter| {
        let kind = if adapter.software { "software" } else { "hardware" };
        let verdict = adapter.fault.map_or("exact".to_owned(), |fault| format!("refused: {fault}"));
        report::result(format_args!("gpu  {} ({}, {kind}), {verdict}", adapter.name, adapter.api))
    })
}
