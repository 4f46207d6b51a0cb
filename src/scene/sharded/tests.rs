//! What the devices compute from their shards is held against the plain run.

use itertools::Itertools;
use serde_json::{Value, json};

use super::Making;
use crate::kernels::split_mix;
use crate::mesh::block_of;
use crate::ops::testing::{for_each_operator, try_run};
use crate::scene::Run;
use crate::tensor::Tensor;
use crate::testing::{agree, test};

const MESH: [(&str, usize); 3] = [("X", 3), ("Y", 2), ("Z", 3)];

/// Each mesh axis goes to some axis that it divides, or to none.
fn some_sharding(shape: &[usize], seed: u64) -> Value {
    let (mut left, mut sharding) = (shape.to_vec(), vec![vec![]; shape.len()]);
    for i in 0..MESH.len() {
        let (name, size) = MESH[(i + seed as usize % 3) % 3];
        let axis = split_mix(seed, i as u64) as usize % (shape.len() + 1);
        if left.get(axis).is_some_and(|len| len % size == 0) {
            left[axis] /= size;
            sharding[axis].push(name);
        }
    }
    json!({ "shard": sharding })
}

fn on_a_mesh(plain: &Run, scene: &Value, seed: u64) -> Value {
    let mut scene = scene.clone();
    scene["mesh"] = MESH.iter().map(|(name, size)| (name.to_string(), json!(size))).collect();
    for id in plain.topology().tensors() {
        let own = split_mix(seed, id as u64);
        if plain.topology().producer(id).is_none() || own.is_multiple_of(2) {
            scene["placement"][&plain.topology().names[id]] =
                some_sharding(plain.shape(id).unwrap(), own >> 1);
        }
    }
    scene
}

fn assert_agree(shard: &Tensor, wanted: &Tensor, context: &dyn Fn() -> String) {
    assert_eq!(shard.signature(), wanted.signature(), "{}", context());
    let (got, cells) = (shard.cells().unwrap(), wanted.cells().unwrap());
    let differs = (0..shard.size()).find(|&i| !agree(got.number(i), cells.number(i), 1e-4));
    assert_eq!(differs.map(|i| (got.number(i), cells.number(i))), None, "{}", context());
}

fn assert_as_the_plain_run(scene: &Value) {
    let run = try_run(scene).unwrap_or_else(|| panic!("{scene}"));
    let plan = run.mesh_plan().unwrap();
    for (id, device) in run.topology().tensors().cartesian_product([0, 7, 14, 17]) {
        let block =
            plan.all[plan.values[id]].layout.block(run.shape(id).unwrap(), &plan.mesh, device);
        let context = |what: &str| format!("{what} {id} on device {device} of {scene}");
        let shard =
            run.shard(id, device).unwrap_or_else(|error| panic!("{error}: {}", context("tensor")));
        assert_agree(&shard, &block_of(&run.value(id).unwrap(), &block).unwrap(), &|| {
            context("tensor")
        });
        if let Ok(Some(gradient)) = run.gradient(id) {
            let shard = run.gradient_shard(id, device).unwrap().unwrap();
            assert_agree(&shard, &block_of(&gradient, &block).unwrap(), &|| context("gradient"));
        }
    }
    assert!(run.collectives().unwrap().iter().all(|call| call.why.ends_with('.')));
}

#[test]
fn every_operator_gives_on_a_mesh_what_it_gives_without() {
    let seed = std::cell::Cell::new(0);
    for_each_operator(&["float32", "float64", "int32"], |plain, scene| {
        for rules in ["default", "pytorch", "jax", "tensorflow"] {
            let mut scene = scene.clone();
            scene["rules"] = rules.into();
            if try_run(&scene).is_some() {
                assert_as_the_plain_run(&on_a_mesh(plain, &scene, seed.replace(seed.get() + 1)));
            }
        }
    });
}

#[test]
fn networks_do_so_however_their_tensors_are_placed() {
    let code = "torch.manual_seed(0)
table, x = torch.randn(18, 6), torch.randint(0, 18, (6, 6))
conv, up = nn.Conv2d(6, 6, 3, padding=1), nn.ConvTranspose2d(6, 2, 2)
h = F.dropout(table[x] + F.embedding(x, table), 0.3)
heads = h.view(6, 6, 3, 2).transpose(1, 2)
mixed = (heads @ heads.transpose(2, 3)).tril().softmax(-1) @ heads
image = up(conv(F.layer_norm(mixed.transpose(1, 2).reshape(6, 6, 6) + h, [6]).view(6, 6, 3, 2)))
loss = F.cross_entropy(image.flatten(1)[:, 3:21], x[:, 0]) + image.mean() + h.amax(1).sum()";
    let scene = json!({ "code": code });
    let plain = try_run(&scene).unwrap();
    (0..12).for_each(|seed| assert_as_the_plain_run(&on_a_mesh(&plain, &scene, seed)));
}

/// Plays the messages by themselves, so they are held against what each device is said to hold.
#[test]
fn a_rings_messages_add_up_to_its_bytes_and_its_result() {
    let shard = |x: Value, y: Value| json!({"x": {"shard": x}, "w": {"shard": [x[1], null]}, "y": {"shard": y}});
    let filled = |seed| json!({"dtype": "float32", "shape": [8, 8], "fill": {"kind": "uniform", "seed": seed}});
    let mut seen = vec![];
    for placement in [
        shard(json!([null, "X"]), json!([null, null])),
        shard(json!([null, "X"]), json!(["X", null])),
        shard(json!(["X", null]), json!([null, "X"])),
    ] {
        let steps = json!([{"op": "matmul", "inputs": ["x", "w"]}]);
        let run = try_run(&json!({"input": filled(1), "tensors": {"w": filled(2)}, "steps": steps, "mesh": {"X": 4}, "placement": placement})).unwrap();
        let plan = run.mesh_plan().unwrap();
        for (own, sharded) in plan.all.iter().enumerate() {
            let (Making::Moved { source, by, .. }, Some(call)) =
                (&sharded.making, run.collective(own))
            else {
                continue;
            };
            let (ring, mut bytes) =
                (run.shards(*source).unwrap().ring(call.op, by, 0, &plan.mesh), 0);
            for (hop, from) in (0..ring.hops()).cartesian_product(0..4) {
                let message = ring.message(hop, from);
                let arrives_as =
                    if call.op == crate::Collective::AllToAll { from } else { message.chunk };
                let arrived = ring.held(hop + 1, message.to, arrives_as).unwrap().unwrap();
                bytes += arrived.signature().bytes();
                if call.op != crate::Collective::AllToAll {
                    let mut sent = ring.sources(hop, from, message.chunk);
                    sent.extend(
                        ring.sources(hop, message.to, message.chunk)
                            .into_iter()
                            .filter(|_| message.is_added),
                    );
                    assert_eq!(
                        sent,
                        ring.sources(hop + 1, message.to, message.chunk),
                        "{}",
                        call.op
                    );
                }
            }
            assert_eq!(bytes as f64, 4.0 * call.bytes, "{}", call.op);
            seen.push(call.op.to_string());
        }
    }
    assert_eq!(seen.iter().unique().count(), 4);
}
