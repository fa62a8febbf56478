//! The script that hands a sweep to Slurm.
//!
//! Slurm has its own rules for quotes and `%` in `#SBATCH` lines and in the names of logs, so none of the user's text
//! goes there. All of it is in shell words, after the first command, where Slurm has stopped reading.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use morphogen::{Backend, Error, OutputError};

use super::folder::Folder;
use super::plan::Plan;
use super::{Sweep, counted};
use crate::options::{operand, shell_line, words};
use crate::report::{self, Outcome};

const SCRIPT: &str = "slurm.sh";
const LOGS: &str = "logs";
/// Sites often limit the jobs that one user may queue, and each task counts as one.
const USUAL_TASKS: usize = 100;
/// The default of Slurm's `MaxArraySize`.
const USUAL_LIMIT: usize = 1001;

pub fn write(sweep: &Sweep, plan: &Plan, folder: &Folder) -> Outcome {
    let tasks = sweep.cluster.tasks.map_or(USUAL_TASKS, |tasks| tasks as usize).min(plan.len());
    let (path, logs) = (folder.path(SCRIPT), folder.path(LOGS));
    let failed = |error| Error::from(OutputError::io(&path, error));
    let absolute = |found: std::io::Result<PathBuf>| {
        let text = found?.into_os_string().into_string().map_err(|_| not_text())?;
        Ok(shell_line([text]))
    };
    let here = absolute(std::env::current_dir()).map_err(failed)?;
    let program = absolute(std::env::current_exe()).map_err(failed)?;
    let [script, logs] = [&path, &logs].map(|it| absolute(std::path::absolute(it)).map_err(failed));
    let (script, logs, arguments) = (script?, logs?, shell_line(arguments(sweep).ok_or_else(|| failed(not_text()))?));
    let (last, cores) = (tasks - 1, sweep.simulation.threads.unwrap_or(1));
    let needs_gpu = sweep.simulation.backend == Backend::Gpu || sweep.simulation.adapter.is_some();
    let gpu = if needs_gpu { "#SBATCH --gres=gpu:1\n" } else { "" };
    // Slurm reads these as part of a pattern even in the working folder's name, and cannot escape a backslash. The job
    // then writes its own log, which lacks only Slurm's remarks.
    let (log, redirection) = match std::path::absolute(folder.path(LOGS)).map_err(failed)?.to_string_lossy() {
        path if path.contains(['%', '\\']) => {
            ("/dev/null", format!("exec >{logs}/\"$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID.log\" 2>&1\n    "))
        }
        _ => ("%A-%a.log", String::new()),
    };
    let text = format!(
        r#"#!/bin/sh
# A Morphogen sweep as a Slurm job array, with a job that gathers the results once every task has ended.
# Run this script with sh. Its arguments go to sbatch: sh {SCRIPT} --partition=short --time=30
#SBATCH --job-name=morphogen
#SBATCH --array=0-{last}
#SBATCH --ntasks=1
#SBATCH --cpus-per-task={cores}
{gpu}set -eu

sweep() {{
    {redirection}cd {here}
    exec {program} sweep {arguments} --threads "${{SLURM_CPUS_PER_TASK:-{cores}}}" "$@"
}}

case "${{1-}}" in
task) sweep --shard "$SLURM_ARRAY_TASK_ID/{tasks}" --no-gather ;;
gather) sweep --gather ;;
esac
# Given straight to sbatch, it has no gathering job, so the last task to end does that.
if [ -n "${{SLURM_ARRAY_TASK_ID-}}" ]; then
    sweep --shard "$SLURM_ARRAY_TASK_ID/{tasks}"
fi

script={script}
mkdir -p {logs}
cd {logs}
array=$(sbatch --parsable --output={log} "$@" "$script" task)
array=${{array%%;*}}
echo "submitted the array as job $array"
# afterany, so that one failed run does not keep the others out of the table.
gather=$(sbatch --parsable --output={log} "$@" --array=0 --dependency="afterany:$array" "$script" gather)
echo "submitted the gathering as job ${{gather%%;*}}"
"#
    );
    folder.publish(SCRIPT, text.as_bytes(), plan)?;
    std::fs::create_dir_all(folder.path(LOGS)).map_err(failed)?;
    if tasks > USUAL_LIMIT {
        report::note(format_args!(
            "Slurm refuses more than {USUAL_LIMIT} tasks, unless the site has raised MaxArraySize"
        ));
    }
    let (runs, tasks, command) = (counted(plan.len(), "run"), counted(tasks, "task"), ["sh".into(), operand(&path)]);
    report::note(format_args!("{runs} in {tasks}; submit them with `{}`", shell_line(command)));
    report::result(format_args!("wrote {}", path.display()))
}

fn not_text() -> std::io::Error {
    std::io::Error::other("a path that it must hold is not valid UTF-8")
}

/// Those that give the same plan. `--seed random` has become a number, so all tasks agree.
fn arguments(sweep: &Sweep) -> Option<Vec<String>> {
    fn named(choice: &impl ValueEnum) -> Option<String> {
        Some(choice.to_possible_value()?.get_name().to_owned()).filter(|name| name != "auto")
    }
    let path = |path: &Path| path.to_str().map(|_| operand(path));
    let mut all = vec![path(&sweep.file)?, "-o".into(), path(&sweep.folder())?];
    let options = [
        ("--seeds", sweep.seeds.as_ref().map(|seeds| seeds.text.clone())),
        ("--random", sweep.random.map(|draws| draws.to_string())),
        sweep.steps.map_or(("--format", Some(sweep.format.clone())), |steps| ("--steps", Some(steps.to_string()))),
        ("--backend", named(&sweep.simulation.backend)),
        ("--simd", named(&sweep.simulation.simd)),
        ("--adapter", sweep.simulation.adapter.clone()),
    ];
    let varied = sweep.vary.iter().map(|vary| ("--vary", Some(vary.text.clone())));
    all.extend(varied.chain(options).filter_map(|(option, value)| Some([option.into(), value?])).flatten());
    all.extend(words(&sweep.simulation.settings(sweep.picture.settings())));
    Some(all)
}
