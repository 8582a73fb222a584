// Reads a .glb file, and fetches nothing that it refers to.
import { TextureLoader } from "three";
import { type GLTF, GLTFLoader, type GLTFLoaderPlugin, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";

import { messageOf } from "./dom.js";

const HEADER_BYTES = 12;
const COMPRESSIONS = ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_texture_basisu"];

interface Contents {
  extensionsRequired?: string[];
  buffers?: { uri?: string }[];
  images?: { uri?: string }[];
}

/** A sound file that this page cannot show. */
class Unsupported extends Error {}

function selfContained(parser: GLTFParser, absentImages: string[]): GLTFLoaderPlugin {
  const { extensionsRequired = [], buffers = [], images = [] } = parser.json as Contents;
  const compression = extensionsRequired.find((name) => COMPRESSIONS.includes(name));
  if (compression !== undefined) throw new Unsupported(`it needs ${compression}; export it without compression`);
  if (buffers.some(({ uri }) => uri !== undefined)) {
    throw new Unsupported("some of its data is not in its binary part; export it as one .glb");
  }
  for (const image of images) {
    if (image.uri === undefined || image.uri.startsWith("data:")) continue;
    absentImages.push(image.uri);
    image.uri = whitePixel();
  }
  parser.textureLoader = new TextureLoader(); // The default uses fetch(), which the page's policy keeps to the daemon.
  return { name: "self-contained" };
}

function whitePixel(): string {
  const context = Object.assign(document.createElement("canvas"), { width: 1, height: 1 }).getContext("2d");
  context?.putImageData(new ImageData(new Uint8ClampedArray(4).fill(255), 1), 0, 0);
  return context?.canvas.toDataURL() ?? "data:,";
}

/** Throws an error that says what is wrong with the file. An image that is in another file is white instead. */
export async function readGlb(bytes: ArrayBuffer): Promise<GLTF & { absentImages: string[] }> {
  if (bytes.byteLength < HEADER_BYTES || new TextDecoder().decode(bytes.slice(0, 4)) !== "glTF") {
    throw new Error("it is not a .glb file; export the model as binary glTF");
  }
  if (bytes.byteLength < new DataView(bytes).getUint32(8, true)) throw new Error("it is cut short");
  const absentImages: string[] = [];
  try {
    const loader = new GLTFLoader().register((parser) => selfContained(parser, absentImages));
    return { ...(await loader.parseAsync(bytes, "")), absentImages };
  } catch (error) {
    throw error instanceof Unsupported ? error : new Error(`it is damaged (${messageOf(error)})`);
  }
}
