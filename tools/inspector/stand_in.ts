// A component drawn as a plain shape.
import { type CommandBodies, type ComponentState, type Replica, SHADER_BLOCK_FLOATS } from "overanim";
import { Deformer } from "overanim/three";
import { type Intersection, Mesh, MeshStandardMaterial, type Vector3 } from "three";

import { Body } from "./body.js";
import { gridTexture, type Shape } from "./shapes.js";

const SKIN = gridTexture();
const block = new Float32Array(SHADER_BLOCK_FLOATS);

/** It glows where a dent or a ripple presses it, so that a shallow one shows from afar. */
function skinMaterial(color: string): MeshStandardMaterial {
  const material = new MeshStandardMaterial({ color, map: SKIN, roughness: 0.38 });
  material.onBeforeCompile = (shader) => {
    const measure = `
      vec3 restPoint = (oaToComponent * vec4(position, 1.0)).xyz;
      pressed = dot(restPoint - oa_press(OaVertex(restPoint, normal)).position, normal);`;
    const glow = "totalEmissiveRadiance += vec3(1.0, 0.78, 0.5) * 0.4 * smoothstep(0.0, 6.5, pressed);";
    shader.vertexShader = `out float pressed;\n${shader.vertexShader.replace("<fog_vertex>", `$&${measure}`)}`;
    shader.fragmentShader = `in float pressed;\n${shader.fragmentShader.replace("<emissivemap_fragment>", `$&\n${glow}`)}`;
  };
  return material;
}

export class StandIn extends Body {
  readonly #deformer: Deformer;

  constructor(replica: Replica, component: bigint, shape: Shape, size: number) {
    super(replica, component, shape, size);
    const mesh = new Mesh(shape.geometry, skinMaterial(this.colour));
    mesh.scale.setScalar(size);
    mesh.castShadow = true;
    mesh.frustumCulled = false; // The bounds do not know of the deformation.
    this.#deformer = new Deformer(mesh, this);
    this.add(mesh);
  }

  protected override pose({ response_count }: ComponentState): string {
    this.#deformer.update(this.replica, this.component);
    if (response_count === 0) return "";
    this.replica.shaderBlock(this.component, block);
    return block.join();
  }

  override blowAt(intersection: Intersection, direction: Vector3): CommandBodies["hit"] {
    const blow = super.blowAt(intersection, direction);
    return { ...blow, contact_normal: intersection.normal?.toArray() ?? blow.contact_normal };
  }

  override release(): void {
    super.release();
    this.#deformer.dispose();
  }
}
