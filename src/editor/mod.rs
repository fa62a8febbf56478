//! What an editor needs to know of a scenario's text.
