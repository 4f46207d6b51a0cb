//! The exercise that asks for shardings.

use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use super::session::Session;
use super::to_js_in_bulk;
use crate::error::Result;
use crate::exercise::{MarkedShardings, Question, ShardingBudget};

#[derive(Serialize, Tsify)]
pub struct MarkedShardingBudget(Question, MarkedShardings);

#[wasm_bindgen]
impl Session {
    /// None without a mesh.
    #[wasm_bindgen(js_name = shardingBudget)]
    pub fn sharding_budget(
        &self,
        answers: Vec<String>,
    ) -> Result<Option<Ts<MarkedShardingBudget>>> {
        let marked = |budget: ShardingBudget| {
            to_js_in_bulk(MarkedShardingBudget(budget.question()?, budget.mark(&answers)?))
        };
        ShardingBudget::of(&self.0).map(marked).transpose()
    }
}
