// scripts/bundle.mjs makes this file, and builds it into the page.
declare module "figure.glb" {
  const bytes: Uint8Array;
  export default bytes;
}
