// Bytes to text, as a browser reads a page. The build bundles this, so the package needs no other.

export { legacyHookDecode as decode } from "@exodus/bytes/encoding-browser.js";
