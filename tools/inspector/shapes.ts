// Stand-ins for a game's meshes, which the stream does not carry. In centimetres, with Z up.
import {
  BoxGeometry,
  BufferGeometry,
  CanvasTexture,
  LatheGeometry,
  LineBasicMaterial,
  LineSegments,
  RepeatWrapping,
  SplineCurve,
  SRGBColorSpace,
  type Texture,
  Vector2,
  Vector3,
} from "three";

export type ShapeName = "box" | "ball" | "dummy";

/** From the component's origin: to the lowest point, to the highest, and to the side. */
export interface Extent {
  below: number;
  above: number;
  radius: number;
}

export interface Shape extends Extent {
  geometry: BufferGeometry;
}

/** Where |x|ⁿ + |y|ⁿ + |z|ⁿ is constant: a ball for a power of 2, and more of a box as it rises. */
function rounded(power: number, radius: number, segments: number): Shape {
  const geometry = new BoxGeometry(2, 2, 2, segments, segments, segments);
  const positions = geometry.getAttribute("position");
  const normals = geometry.getAttribute("normal");
  for (let i = 0; i < positions.count; i++) {
    const point = new Vector3().fromBufferAttribute(positions, i).toArray();
    const norm = point.reduce((sum, part) => sum + Math.abs(part) ** power, 0) ** (1 / power);
    const slope = point.map((part) => Math.sign(part) * Math.abs(part) ** (power - 1));
    positions.setXYZ(i, ...new Vector3(...point).multiplyScalar(radius / norm).toArray());
    normals.setXYZ(i, ...new Vector3(...slope).normalize().toArray());
  }
  return { geometry, below: radius, above: radius, radius };
}

/** A training dummy that stands on its origin. */
function dummy(segments: number): Shape {
  const outline = [
    [0, 0],
    [16, 1],
    [25, 9],
    [26, 30],
    [22, 65],
    [21, 95],
    [25, 122],
    [23, 138],
    [11, 148],
    [13, 156],
    [15, 166],
    [10, 177],
    [0, 180],
  ].map(([radius, height]) => new Vector2(radius, height));
  const geometry = new LatheGeometry(new SplineCurve(outline).getSpacedPoints(3 * segments), 2 * segments);
  const uvs = geometry.getAttribute("uv");
  for (let i = 0; i < uvs.count; i++) uvs.setXY(i, 2 * uvs.getX(i), 3 * uvs.getY(i));
  return { geometry: geometry.rotateX(Math.PI / 2), below: 0, above: 180, radius: 26 };
}

const shapes = new Map<string, Shape>();

/** A coarse one has a ninth of the vertices, for a crowd. */
export function shapeOf(name: ShapeName, isCoarse: boolean): Shape {
  const key = `${name} ${String(isCoarse)}`;
  const segments = isCoarse ? 10 : 30;
  const shape = shapes.get(key) ?? (name === "dummy" ? dummy(segments) : rounded(name === "box" ? 5 : 2, 25, segments));
  shapes.set(key, shape);
  return shape;
}

/** A pattern of lines, which makes a surface's movement easy to read. */
export function gridTexture(): Texture {
  const SIZE = 256;
  const canvas = document.createElement("canvas");
  canvas.width = canvas.height = SIZE;
  const context = canvas.getContext("2d");
  if (context !== null) {
    context.fillStyle = "#ffffff";
    context.fillRect(0, 0, SIZE, SIZE);
    context.strokeStyle = "#c4c4c4";
    context.lineWidth = 9;
    context.strokeRect(0, 0, SIZE, SIZE);
  }
  const texture = new CanvasTexture(canvas);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.repeat.setScalar(6);
  texture.colorSpace = SRGBColorSpace;
  return texture;
}

/** Squares of a metre. Each side is a line of its own, as software renderers drop long ones that pass the camera. */
export function floorLines(): LineSegments {
  const REACH = 3000;
  const ends: Vector3[] = [];
  for (let a = -REACH; a <= REACH; a += 100) {
    for (let b = -REACH; b < REACH; b += 100) {
      ends.push(new Vector3(a, b, 0), new Vector3(a, b + 100, 0), new Vector3(b, a, 0), new Vector3(b + 100, a, 0));
    }
  }
  const material = new LineBasicMaterial({ color: "#9db0d0", opacity: 0.13, transparent: true });
  return new LineSegments(new BufferGeometry().setFromPoints(ends), material);
}
