// Whole networks in the package: shapes alone, each module's counts, and depth.

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";

const read = (name) =>
  readFileSync(new URL(`../../evidence/networks/${name}`, import.meta.url), "utf8");

let run;
test.beforeAll(async () => {
  const api = await import("../../dist/package/node.js");
  await api.init();
  ({ run } = api);
});

for (const [name, modules] of Object.entries(JSON.parse(read("counts.json"))))
  test(`with shapes alone, the modules of ${name} have PyTorch's own counts`, () => {
    const code = read(`${name}.py`);
    expect(() => run({ code })).toThrow(expect.objectContaining({ kind: "limit" }));
    const result = run({ code, values: false });
    const ours = result.modules().map((own) => {
      const path = own.name.replaceAll(/\[(\d+)]/g, ".$1");
      // PyTorch's shape is left out where a module gives several tensors.
      const shape = modules[path]?.[3].length === 0 ? [] : own.shape;
      return [path, [own.parameters, own.parameterBytes, own.multiplyAdds, shape]];
    });
    expect(Object.fromEntries(ours)).toEqual(modules);
    expect(result.shape("y")).toEqual(modules.model[3]);
    expect(() => result.value("y")).toThrow("shapes alone");
  });

test("with shapes alone, code can train but cannot look at a value", () => {
  const start = "m = nn.Linear(10**5, 10**5)\nloss = m(torch.ones(2, 10**5)).sum()\n";
  const code = `${start}loss.backward()\noptim.Adam(m.parameters()).step()\nprint(m.weight.grad.shape)`;
  const result = run({ code, values: false });
  expect(result.printed).toBe("torch.Size([100000, 100000])\n");
  expect([result.shape("m.bias"), result.dtype("loss")]).toEqual([[100_000], "float32"]);
  for (const look of [
    "loss.item()",
    "print(loss)",
    "if torch.ones(1) > 0: pass",
    "m.bias.tolist()",
  ])
    expect(() => run({ code: start + look, values: false }), look).toThrow(
      /^line 3: .*shapes alone/,
    );
});

test("a scene of 16,000 steps has its gradient, and a longer loop is drawn from its last turn", () => {
  const code = (turns) =>
    `x = np.ones(2)\nh = x\nfor i in range(${turns}):\n    last = h\n    h = h * 1.0001 + 0`;
  const deep = run({ code: code(8000) });
  expect(deep.gradient("x").toTypedArray()[0]).toBeCloseTo(1.0001 ** 8000, 9);
  const longer = run({ code: code(9000) });
  expect(longer.value("h").toTypedArray()[0]).toBeCloseTo(1.0001 ** 9000, 9);
  expect([...longer.gradient("last").toTypedArray()]).toEqual([1.0001, 1.0001]);
});

test("after training, a weight has its last value and the gradient of the last pass", () => {
  const result = run({
    code: `net = nn.Sequential(nn.Linear(1, 1, bias=False))
nn.init.constant_(net[0].weight, 8)
optimizer = optim.SGD(net.parameters(), 0.25)
for _ in range(3):
    optimizer.zero_grad()
    net(torch.ones(1)).square().sum().backward()
    optimizer.step()`,
  });
  for (const name of ["net[0].weight", "net.0.weight"])
    expect([result.value(name), result.gradient(name)].map((x) => x.toTypedArray()[0])).toEqual([
      1, 4,
    ]);
});

test("errors name the layer's line, and say what the real library has", () => {
  for (const [code, words] of [
    [
      "fc = nn.Linear(3, 2)\ndef f(x):\n  return fc(x)\nf(torch.ones(4))",
      /^line 3: .*Linear built at line 1; called from line 4/,
    ],
    ["torch.svd(1)", "is in the real library"],
    ["torch.ones(1).rehsape(1)", /or in the real library\. Did you mean reshape/],
    ["import torchvision\ntorchvision.datasets.MNIST('.')", "Add the data to the scene"],
  ])
    expect(() => run({ code }), code).toThrow(words);
});

test("a gradient that the steps alone would get wrong is refused, and a hook that only looks changes nothing", () => {
  const start = "w = torch.ones(1, requires_grad=True)\nh = w * 2\n";
  for (const [line, reason] of [
    ["h.register_hook(lambda g: g * 3)", "a hook"],
    ["w.register_hook(lambda g: g * 0)", "a hook"],
    ["w.data.mul_(2)\nh = h + w", "changed between two uses"],
  ])
    expect(() => run({ code: `${start}${line}\nh.sum().backward()` }).gradient("w")).toThrow(
      reason,
    );
  const watched = run({ code: `${start}h.register_hook(print)\nh.sum().backward()` });
  expect([...watched.gradient("w").toTypedArray()]).toEqual([2]);
});
