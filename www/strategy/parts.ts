// What the first load leaves out.

export { Chips } from "./chips.js";
export { Chooser } from "./chooser.js";
export { SizesView } from "./sizes.js";
