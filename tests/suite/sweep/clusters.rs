//! The Slurm script, against a stand-in for `sbatch`. `scripts/slurm-local.sh` tries it on the real thing.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::*;

/// Like Slurm, it runs a copy of the script, and lets the command line override `#SBATCH`. It runs the tasks last to
/// first, at once, and notes each call.
const SBATCH: &str = r#"#!/bin/sh
array=
while [ "${1#--}" != "$1" ]; do
    case $1 in --array=*) array=${1#*=} ;; esac
    printf '%s ' "$1" >>"$MOCK/calls"
    shift
done
echo >>"$MOCK/calls"
job=4$(grep -c '' "$MOCK/calls")
cp "$1" "$MOCK/spooled" && shift
: "${array:=$(sed -n '/^[^#]/q; s/^#SBATCH --array=//p' "$MOCK/spooled")}"
for task in $(seq "${array#*-}" -1 "${array%-*}"); do
    SLURM_ARRAY_JOB_ID=$job SLURM_ARRAY_TASK_ID=$task sh "$MOCK/spooled" "$@" >&2
    printf '%s ' $? >>"$MOCK/statuses"
done
echo "$job;cluster"
"#;

fn cluster(scenario: &str) -> Folder {
    let folder = Folder::with(scenario);
    fs::create_dir(folder.path("bin")).unwrap();
    folder.write("bin/sbatch", SBATCH);
    fs::set_permissions(folder.path("bin/sbatch"), fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

fn submit(folder: &Folder, line: &str, script: &str) {
    succeeds(shell(folder, line).env("MOCK", folder.path("bin")).env("SCRIPT", folder.path(script)));
}

#[test]
fn the_job_array_gives_the_table_of_one_process_whatever_the_names() {
    let folder = cluster("");
    let (file, out) = ("it's \"$(touch oops)\" %j.rd", "-a b%A\\;`touch oops`\n#SBATCH --array=9");
    folder.write(file, COLONY);
    let sweep = |more: &str, out: &str| {
        let mut command =
            folder.command(&format!("sweep --random 2 --seed 7 --seeds 1..2 --size 8x4 --format apng {more}"));
        command.args([file, &format!("--output={out}"), "--vary", "leak = 0, max(1, 2)", "--set", "ants = 2 * 3"]);
        command.output().unwrap().status.code()
    };
    assert_eq!((sweep("", "alone"), sweep("--slurm --tasks 3", out)), (Some(1), Some(0)));
    assert_eq!(folder.list(&format!("{out}/clips")).len(), 0);

    // The name's second line starts like a directive, but Slurm has stopped reading by then.
    let script = folder.read(&format!("{out}/slurm.sh"));
    let head: Vec<_> =
        script.lines().take_while(|line| line.starts_with('#')).filter_map(|it| it.strip_prefix("#SBATCH ")).collect();
    assert_eq!(head, ["--job-name=morphogen", "--array=0-2", "--ntasks=1", "--cpus-per-task=1"]);

    submit(&folder, r#"cd / && sh "$SCRIPT" --time=5"#, &format!("{out}/slurm.sh"));
    let calls = "--parsable --output=/dev/null --time=5 \n\
                 --parsable --output=/dev/null --time=5 --array=0 --dependency=afterany:41 \n";
    assert_eq!((folder.read("bin/calls").as_str(), folder.read("bin/statuses").as_str()), (calls, "1 1 1 1 "));
    let mut gathered = contents(&folder, out);
    gathered.retain(|name, _| !name.contains("slurm.sh") && !name.starts_with("logs/"));
    assert!(folder.read(&format!("{out}/logs/42-0.log")).contains("4 runs failed and 0 not yet run"));
    assert_eq!(gathered, contents(&folder, "alone"));
    assert_eq!(folder.list(""), [out, "alone", "bin", file, "s.rd"]);
}

#[test]
fn the_script_may_go_straight_to_sbatch() {
    let folder = cluster(COLONY);
    let seed = folder.call("sweep s.rd --vary dose:3 --steps 2 --seed random --slurm --tasks 50", 0).err;
    submit(&folder, r#"sbatch "$SCRIPT""#, "s-sweep/slurm.sh");
    assert_eq!(folder.read("bin/statuses"), "0 0 0 ");
    let table = Table::read(&folder, "s-sweep/results.csv");
    assert_eq!(table.column("seed"), [seed.split_whitespace().nth(1).unwrap(); 3]);
    assert_eq!(table.column("laid"), ["10", "45", "80"]);
    assert!(folder.read("s-sweep/slurm.sh").contains("--output=%A-%a.log"));
}
