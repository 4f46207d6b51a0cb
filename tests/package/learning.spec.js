// The pictures of learning, as numbers. `evidence/learning` has what the real libraries give on their grids.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";

let wasm;
test.beforeAll(async () => {
  wasm = await import("../../www/wasm/page.js");
  wasm.initSync({ module: readFileSync(new URL("../../www/wasm/page_bg.wasm", import.meta.url)) });
});

const read = (name) =>
  readFileSync(new URL(`../../evidence/learning/${name}`, import.meta.url), "utf8");
const PROGRAMS = read("programs.txt").split("\n=== ").slice(1);
const RECORDS = read("grids.jsonl").trim().split("\n").map(JSON.parse);

/** Gives the pictures of one iteration after another, as a page asks for them. */
function watch(code) {
  const [trainer, learner] = [new wasm.Trainer(), new wasm.Learner()];
  return (iteration) => {
    const inputs = wasm.Inputs.withoutX();
    inputs.keepIn(trainer);
    const session = inputs.run(JSON.stringify({ version: 2, code, iteration }));
    return { isOffered: learner.hasSomething(session), ...learner.pictures(session) };
  };
}

const near = (numbers) => numbers.map((number) => expect.closeTo(number, 3));
const roles = ({ points }) =>
  ["batch", "rest", "heldOut"].map((role) => points.filter((own) => own.role === role).length);

/** The ends and the middle of each axis. */
function sampled(values, side) {
  const places = [0, (side - 1) / 2, side - 1];
  const rows = values.length > side ? places : [0];
  return rows.flatMap((row) => places.map((column) => values[row * side + column]));
}

test("each picture's grid is what the real library gives there", () => {
  expect(RECORDS).toHaveLength(PROGRAMS.length);
  for (const [i, { name, points, ranges, answer, hidden }] of RECORDS.entries()) {
    const code = PROGRAMS[i].slice(name.length, PROGRAMS[i].indexOf("--- truth"));
    // A short loop of NumPy is one scene, and its picture is of its last turn.
    const runs = [[3000, 20], ...(name.startsWith("NumPy") ? [[21]] : [])];
    for (const [steps, iteration] of runs) {
      const { fit, isOffered, remarks } = watch(`STEPS = ${steps}${code}`)(iteration);
      const found = fit && {
        isOffered,
        points: fit.points.length,
        ranges: fit.axes.map(({ range }) => range),
        answer: fit.heights.map((values) => sampled(values, fit.side)),
        hidden: hidden && fit.layers[0]?.units.map((values) => sampled(values, fit.unitSide)),
      };
      expect.soft(found ?? remarks, name).toEqual({
        isOffered: true,
        points,
        ranges: ranges.map(near),
        answer: answer.map(near),
        hidden: hidden?.map(near),
      });
    }
  }
});

const training = (setUp, loss) => `torch.manual_seed(0)
X = torch.randn(24, 2)
y = (X[:, 0] > 0).float()
model = nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(3, 1), nn.Flatten(0))
${setUp}
for step in range(40):
    (${loss}).backward()
`;

test("the batch, the rest and what is held out are told apart, and nothing else is taken for them", () => {
  const batch = "F.mse_loss(model(X[step % 2 :: 2][:4]), y[step % 2 :: 2][:4])";
  const whole = "F.mse_loss(model(Xtr), ytr)";
  const split = "Xtr, ytr, Xte, yte = X[:16], y[:16], X[16:], y[16:]";
  for (const [setUp, loss, wanted] of [
    ["", batch, [4, 20, 0]],
    ["X_val, y_val = X[16:], y[16:]", batch, [4, 12, 8]],
    [split, whole, [16, 0, 8]],
    [`X[20], y[20] = X[0], y[0]\n${split}`, whole, [16, 0, 8]],
    ["X_plot, y_plot = torch.randn(9, 2), torch.ones(9)", "F.mse_loss(model(X), y)", [24, 0, 0]],
    // The test set is in other units than what the network is given.
    [`${split}\nscaled = Xtr * 3`, "F.mse_loss(model(scaled), ytr)", [16, 0, 0]],
  ])
    expect(roles(watch(training(setUp, loss))(3).fit), setUp).toEqual(wanted);

  const { fit } = watch(`STEPS = 50${PROGRAMS[0].replace(/.*/, "").split("--- truth")[0]}`)(49);
  expect(fit.notes).toEqual(["It is drawn without dropout, as in evaluation."]);
  expect(fit.groups.map(({ title, isHeldOut }) => [title, isHeldOut])).toEqual([
    ["X_train", false],
    ["X_test", true],
  ]);
  const right = fit.points.filter((own) => own.role === "heldOut" && own.answer === own.target);
  expect(fit.groups[1].score).toBe(`${right.length} of 15 right`);
});

test("where no true picture can be drawn there is none, and a sentence says why", () => {
  for (const [loss, reason] of [
    ["F.mse_loss(model(X).cumsum(0), y)", /cumsum.* mixes the rows/],
    ["F.mse_loss(model(X).softmax(0), y)", /softmax.* mixes the rows/],
    ["F.mse_loss(model(X).flip(0), y)", /mixes the rows/],
    ["F.mse_loss(model[2:]((h := model[:2](X)) @ h.T @ h), y)", /mixes the rows/],
    ["F.mse_loss(model[2:](model[:2](X) + torch.randn(24, 3)), y)", /such as noise/],
    ["F.mse_loss(model[2:](model[:2](X) * torch.rand(24, 3)), y)", /such as noise/],
    ["((model(X)[:, None] - y) ** 2).mean()", /24×24, so it compares every prediction with every/],
    ["model(X).square().mean()", /No step compares/],
  ]) {
    const { fit, remarks } = watch(training("", loss))(2);
    expect
      .soft([fit?.prediction, ...remarks], loss)
      .toEqual([undefined, expect.stringMatching(reason)]);
  }
  const wide = training(
    "Z = torch.randn(24, 5)\nwide = nn.Linear(5, 1)",
    "F.mse_loss(wide(Z)[:, 0], y)",
  );
  expect(watch(wide)(2).isOffered).toBe(false);
});

const line = (rate) => `x = torch.tensor([0., 1., 2.])
t = 3 * x - 1
w, b = torch.tensor(0., requires_grad=True), torch.tensor(1., requires_grad=True)
for step in range(200):
    loss = ((w * x + b - t) ** 2).mean()
    w.grad = b.grad = None
    loss.backward()
    with torch.no_grad():
        w -= ${rate} * w.grad
        b -= ${rate} * b.grad
`;
const BY_HAND = `x = np.array([0., 1., 2.])
t = 3 * x - 1
p = np.array([0., 1.])
for step in range(STEPS):
    error = p[0] * x + p[1] - t
    p = p - 0.1 * np.array([2 * np.mean(error * x), 2 * np.mean(error)])
    loss = np.mean((p[0] * x + p[1] - t) ** 2)
`;
const lossAt = (w, b) => [0, 1, 2].reduce((sum, x) => sum + (w * x + b - 3 * x + 1) ** 2 / 3, 0);
const slopesAt = (w, b) => [(10 / 3) * (w - 3) + 2 * (b + 1), 2 * (w - 3) + 2 * (b + 1)];

test("a line fit has its path on the loss's contours, in PyTorch and by hand", () => {
  const path = [[0, 1]];
  while (path.length < 10)
    path.push(path.at(-1).map((own, i) => own - 0.1 * slopesAt(...path.at(-1))[i]));
  for (const [code, iteration] of [
    [line(0.1), 9],
    [`STEPS = 3000\n${BY_HAND}`, 9],
    [`STEPS = 10\n${BY_HAND}`],
  ]) {
    const { fit, landscape } = watch(code)(iteration);
    const [[left, right], [bottom, top]] = landscape.axes.map(({ range }) => range);
    const along = (low, high) => [low, (low + high) / 2, high];
    expect(sampled(landscape.losses, landscape.side)).toEqual(
      near(along(bottom, top).flatMap((b) => along(left, right).map((w) => lossAt(w, b)))),
    );
    expect(landscape.path.map(({ at }) => at)).toEqual(path.map(near));
    expect(landscape.gradient).toEqual(near(slopesAt(...path[9])));
    expect(landscape.minimum).toEqual([expect.closeTo(3, 2), expect.closeTo(-1, 2)]);
    expect(fit.heights[0][0]).toBeCloseTo(path[9][0] * fit.axes[0].range[0] + path[9][1], 4);
  }
});

test("the axes stay put while a run converges, and survive one that diverges", () => {
  const [slow, fast, wild] = [0.01, 0.2, 3].map((rate) => watch(line(rate)));
  const axesOf = ({ fit, landscape }) => [fit.axes, fit.height, landscape.axes, landscape.levels];
  for (const later of [slow(150), fast(1), fast(199)])
    expect(axesOf(later)).toEqual(axesOf(slow(0)));
  expect(wild(8).landscape.notes).toEqual(["The weights have left the picture."]);
  const { fit, landscape } = wild(150);
  expect(axesOf({ fit, landscape })).toEqual(axesOf(wild(8)));
  expect(landscape.notes).toEqual(["The weights have become NaN or infinite."]);
  expect(landscape.path.flatMap(({ at }) => at).every(Number.isFinite)).toBe(true);
  expect(fit.notes.join()).toContain("only the data is drawn");
});

test("a table's words are numbered, and its headings name its columns", () => {
  const text =
    "My flowers;;;\r\nid;width;height;kind\r\n1;1,5;2;rose\r\n2;NA;4;iris\r\n3;2,5;6;rose\r\n4;0,5;8;iris\r\n";
  const { tensor, columns } = wasm.readRecords(`\ufeff${text}`, {});
  expect(tensor.data.map(String).join(" ").toLowerCase()).toBe(
    "1 1.5 2 1 2 nan 4 0 3 2.5 6 1 4 0.5 8 0",
  );
  expect(
    columns.map(({ name, isKey, classes, missing }) => [name, isKey, classes, missing]),
  ).toEqual([
    ["id", true, [], 0],
    ["width", false, [], 1],
    ["height", false, [], 0],
    ["kind", false, ["iris", "rose"], 0],
  ]);
  const numbered = wasm.readRecords("0,1,label\n.5,2,a\n.1,3,b\n.2,5,a\n.7,4,b", {});
  expect([numbered.tensor.shape, numbered.columns[2].classes]).toEqual([
    [4, 3],
    ["a", "b"],
  ]);
  expect(() => wasm.readRecords("a,price\n1,$5\n2,$7\n3,$5", {})).toThrow(/line 2/);
});

test("a landscape of minibatches frames the path, and not one batch's far minimum", () => {
  const { landscape } = watch(`X = torch.linspace(-2, 2, 16)
Y = 2 * X + 1 + (X * 9).sin()
w, b = torch.tensor(-1.0, requires_grad=True), torch.tensor(-2.0, requires_grad=True)
sgd = torch.optim.SGD([w, b], lr=0.1)
for i in range(24):
    x, y = X[i % 4 * 4:][:4], Y[i % 4 * 4:][:4]
    sgd.zero_grad()
    F.mse_loss(w * x + b, y).backward()
    sgd.step()`)(23);
  const share = ({ range: [low, high] }, axis) => {
    const places = landscape.path.map(({ at }) => at[axis]);
    return (Math.max(...places) - Math.min(...places)) / (high - low);
  };
  expect(Math.max(...landscape.axes.map(share))).toBeCloseTo(1 / 1.3, 2);
});
