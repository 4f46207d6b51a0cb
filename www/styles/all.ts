// The style sheets that every playground has. Where two rules are as specific, the later sheet wins.

import { unsafeCSS } from "lit";
import code from "./code.css?inline";
import comparing from "./compare.css?inline";
import controls from "./controls.css?inline";
import depth from "./depth.css?inline";
import devices from "./devices.css?inline";
import exchange from "./exchange.css?inline";
import graph from "./graph.css?inline";
import layout from "./layout.css?inline";
import learning from "./learning.css?inline";
import lessons from "./lessons.css?inline";
import map from "./map.css?inline";
import modules from "./modules.css?inline";
import output from "./output.css?inline";
import plots from "./plots.css?inline";
import print from "./print.css?inline";
import shapes from "./shapes.css?inline";
import strategy from "./strategy.css?inline";
import theme from "./theme.css?inline";
import time from "./time.css?inline";
import tryOut from "./try-out.css?inline";
import update from "./update.css?inline";

export const STYLES = [
  theme,
  controls,
  layout,
  graph,
  map,
  shapes,
  depth,
  learning,
  update,
  comparing,
  lessons,
  code,
  tryOut,
  output,
  modules,
  plots,
  exchange,
  devices,
  strategy,
  time,
  print,
].map(unsafeCSS);
