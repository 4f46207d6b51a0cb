//! Every limit on input. Each is checked before anything is allocated.

pub const MAX_RANK: usize = 8;
/// The most cells in a tensor. It limits the product of the axes that are not 0, so that no index
/// of an empty tensor overflows.
pub const MAX_CELLS: u64 = 1 << 26;
/// The limits instead of that in a scene with shapes alone: on all the cells, and on each axis.
pub const MAX_UNVALUED_CELLS: u64 = 1 << 53;
pub const MAX_UNVALUED_LENGTH: u64 = i32::MAX as u64;
/// The cells that a float32 result may have, and that leave room for its gradient too.
pub const ROOMY_CELLS: usize = 42_000_000;
pub const MAX_SCENE_BYTES: u64 = 1 << 30;
/// The longest code in a scene, in bytes.
pub const MAX_CODE_BYTES: usize = 1 << 18;
/// The most instructions that the interpreter runs in one iteration. This many take a few seconds.
pub const MAX_INSTRUCTIONS: u64 = 250_000_000;
/// The most memory for a program's lists, strings and objects. Tensors are counted separately.
pub const MAX_PYTHON_BYTES: usize = 128 << 20;
/// The most tensors that a run holds at one time, whether or not they end up in its scene.
pub const MAX_RUN_TENSORS: usize = 1 << 18;
/// The most tensors that a run ever makes, since each gets a number.
pub const MAX_RUN_NUMBERS: usize = 1_000_000_000;
/// The limits on one call that runs a program to its end, which nobody can stop. Effort is counted
/// in instructions.
pub const MAX_RUN_ITERATIONS: usize = 100_000;
pub const MAX_RUN_EFFORT: u64 = 10_000_000_000;
/// What a run keeps of its past: copies of its machine, and its weights.
pub const MAX_CHECKPOINT_BYTES: u64 = 128 << 20;
pub const MAX_SNAPSHOT_BYTES: u64 = 32 << 20;
pub const MAX_CALL_DEPTH: usize = 4096;
pub const MAX_PRINTED_BYTES: usize = 1 << 20;
pub const MAX_STEPS: usize = 1 << 14;
/// The most inputs that a scene has besides x.
pub const MAX_TENSORS: usize = 1 << 14;
/// The most operands of one step.
pub const MAX_OPERANDS: usize = 1024;
pub const MAX_NAME_LETTERS: usize = 64;
/// The longest title that a scene gives, and the longest part of a step's scope.
pub const MAX_TITLE_LETTERS: usize = 256;
pub const MAX_SCOPE_DEPTH: usize = 32;
/// The most multiplications in a scene's forward pass. This many take a few seconds.
pub const MAX_MULTIPLICATIONS: f64 = 1e10;
/// A layout stores tile numbers in 16 bits.
pub const MAX_TILES: i64 = 65_535;
pub const MAX_MESH_AXES: usize = 8;
pub const MAX_DEVICES: usize = 1 << 20;
/// The most devices in a mesh whose shards are worked out cell by cell, and the most cells that one
/// question goes through.
pub const MAX_RUNNING_DEVICES: usize = 1024;
pub const MAX_SHARD_WORK: f64 = 1e9;
/// The most pairs of tiles in a list of a step's traffic. All of Mk2's tiles make 2.2 million
/// pairs.
pub const MAX_ROUTES: usize = 1 << 23;
pub const MAX_MAPPED_ELEMENTS: i64 = 1 << 40;
/// The largest file, and the most that an archive may unpack to.
pub const MAX_FILE_BYTES: u64 = 512 << 20;
/// The most cells of a tensor as text. At up to 25 bytes a cell, this many still fit in a file.
pub const MAX_TEXT_CELLS: usize = 1 << 24;
/// Half of what wasm32 can address, which leaves room for scratch space and fragmentation.
pub const MAX_LIVE_BYTES: u64 = if cfg!(target_family = "wasm") { 2 << 30 } else { u64::MAX };
