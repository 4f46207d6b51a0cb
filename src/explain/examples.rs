//! Each array operator's example, as the page opens it.

use serde_json::json;

use crate::error::Result;
use crate::ops::catalog::{CatalogEntry, catalog};
use crate::scene::{Plan, json};

/// Each has a cell of its result selected, so that it opens on some arithmetic.
pub fn examples() -> Result<Vec<CatalogEntry>> {
    let selecting = |mut entry: CatalogEntry| {
        let plan = Plan::new(&json::scene(entry.example.clone(), Default::default())?)?;
        let index: Vec<usize> = plan.ops[0].output().shape.iter().map(|len| len / 2).collect();
        entry.example["view"] = json!({"selection": {"tensor": "y", "index": index}});
        Ok(entry)
    };
    catalog().into_iter().map(selecting).collect()
}
