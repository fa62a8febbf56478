//! Where particles meet the grid: walls, cells that hold one particle each, and what is eaten from a cell.

mod contests;
mod exclusion;
mod journey;
mod placing;
mod taking;
mod walls;

pub use contests::Contests;
pub use journey::Journey;
pub use placing::Applicant;
pub use taking::Demand;
pub use walls::{Walls, is_walled};
