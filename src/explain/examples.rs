//! Each operator's example, as the page opens it.

use crate::error::Result;
use crate::ops::catalog::{CatalogEntry, catalog};
use crate::ops::selecting;
use crate::scene::{Plan, json};

/// The examples. One that selects no cell gets the middle of its result, so that it opens on some
/// arithmetic.
pub fn examples() -> Result<Vec<CatalogEntry>> {
    let opened = |mut entry: CatalogEntry| {
        if entry.example.get("view").is_some() {
            return Ok(entry);
        }
        let plan = Plan::new(&json::scene(entry.example.clone(), Default::default())?)?;
        let index: Vec<usize> = plan.ops[0].output().shape.iter().map(|len| len / 2).collect();
        entry.example["view"] = selecting("y", &index);
        Ok(entry)
    };
    catalog().into_iter().map(opened).collect()
}
