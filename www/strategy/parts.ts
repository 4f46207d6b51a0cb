// What the first load leaves out.

export { Chooser } from "./chooser.js";
export { SizesView } from "./sizes.js";
