// All the code that a view carries. The playground's script comes from Python once for each page.

/** Resolves to the files that Python sends for this name. */
function request(model, wanted) {
  return new Promise((resolve) => {
    const receive = ({ given }, buffers) => {
      if (given !== wanted) return;
      model.off("msg:custom", receive);
      resolve(buffers);
    };
    model.on("msg:custom", receive);
    model.send({ wanted });
  });
}

/** Addresses for those files, which every view on the page shares. */
async function addressesOf(model, wanted) {
  const shared = (globalThis[Symbol.for("tilescope")] ??= {});
  // A view whose kernel is gone must not keep the others waiting, so it first asks for nothing.
  if (!shared[wanted]) await request(model, "nothing");
  const address = (bytes) => URL.createObjectURL(new Blob([bytes], { type: "text/javascript" }));
  return (shared[wanted] ??= request(model, wanted).then((files) => files.map(address)));
}

export default {
  render({ model, el }) {
    el.textContent = "Tilescope is waiting for Python.";
    // The notebook goes on meanwhile, since the answer waits for any cell that is running.
    const mounted = addressesOf(model, "script")
      .then(([script]) => import(script))
      .then(({ mount }) => mount(el, model, () => addressesOf(model, "runtime")));
    mounted.catch((error) => (el.textContent = `Tilescope could not start: ${error.message}`));
    return () => mounted.then((unmount) => unmount());
  },
};
