//! The statements that leave a model as it is. Any that is not known to is refused.

use super::lines::Term;

const STATEMENTS: &str = "
    graphics graphic_iter graphic_delay frame_thickness frame_color frame_colour grid_thickness grid_color grid_colour
    text_color text_colour text_display light tiff_iter tiff_name tiff_min tiff_max quit_at_end display_define
    output_root output_file output_files output_data output_precision output_format output_file_number append_files
    reaction_log reaction_log_off
    boxsize molperbox accuracy gauss_table_size molecule_lists mol_list max_mol max_species max_names max_cmd";

const COMMANDS: &str = "
    pause beep keypress setflag setgraphics setgraphic_iter updategraphics overwrite incrementfile
    echo evaluate warnescapee diagnostics executiontime savesim printdata writeVTK
    molcount molcountheader molcountinbox molcountspace molcountspace2d molcountspaceradial molcountspacepolarangle
    molcountspecies molcountspecieslist mollistsize listmols listmols2 listmols3 listmols4 molpos trackmol molmoments
    meansqrdisp meansqrdisp2 meansqrdisp3 radialdistribution radialdistribution2 residencetime";

/// Whether a statement is only for display, output or speed.
pub fn is_skipped(keyword: &str) -> bool {
    STATEMENTS.split_whitespace().any(|it| it == keyword)
}

/// Whether a command only looks on.
pub fn is_observer(command: &str) -> bool {
    COMMANDS.split_whitespace().any(|it| it == command)
}

/// The command that the words after `cmd` come to, past its timing and any conditions.
pub fn command(words: &[Term]) -> Option<&Term> {
    let timing = match words.first()?.word.text.as_str() {
        "b" | "B" | "a" | "A" | "e" | "E" => 1,
        "@" | "&" | "n" | "N" => 2,
        "i" | "I" | "j" => 4,
        "x" => 5,
        _ => return None,
    };
    let mut rest = words.get(timing..)?;
    loop {
        rest = rest.get(
            match rest.first()?.word.text.as_str() {
                "ifprob" | "ifno" => 2,
                "ifless" | "ifmore" | "ifflag" => 3,
                "if" | "ifchange" => 4,
                _ => return rest.first(),
            }..,
        )?;
    }
}
