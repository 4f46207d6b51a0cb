// The settings of the Sizes panel.

import * as v from "valibot";

export const SIZES = v.object({});
