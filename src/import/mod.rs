//! Turns other tools' files into scenarios.
