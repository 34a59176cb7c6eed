/** A world's solids as three.js objects, in a group for each body. */

import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  CapsuleGeometry,
  Color,
  CubeTexture,
  CylinderGeometry,
  DataTexture,
  Group,
  LinearFilter,
  LinearMipmapLinearFilter,
  Mesh,
  MeshPhongMaterial,
  type Object3D,
  PlaneGeometry,
  RepeatWrapping,
  SphereGeometry,
  SRGBColorSpace,
  type Texture,
} from "three";
import { toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";
import type { Geom, Mesh as StoredMesh, Texture as StoredTexture } from "../generated/world";
import { PLACE, type Pose, unpack, type World } from "./world";

const ROUNDNESS = 20;
const CREASE_RADIANS = 0.6;
const ENDLESS = 100;

export function place(object: Object3D, pose: Pose, body = 0): void {
  const at = (number: number) => Number(pose[PLACE * body + number]);
  object.position.set(at(0), at(1), at(2));
  object.quaternion.set(at(4), at(5), at(6), at(3)).normalize();
}

async function readMesh({ vertices, faces, uvs }: StoredMesh): Promise<BufferGeometry> {
  const floats = async (packed: string, each: number) =>
    new BufferAttribute(new Float32Array((await unpack(packed)).buffer), each);
  const geometry = new BufferGeometry().setAttribute("position", await floats(vertices, 3));
  geometry.setIndex(new BufferAttribute(new Uint32Array((await unpack(faces)).buffer), 1));
  if (uvs) geometry.setAttribute("uv", await floats(uvs, 2));
  // three.js welds vertices that lie within a hundredth of a unit, which is a robot's whole finger.
  geometry.computeBoundingSphere();
  const scale = 1000 / (geometry.boundingSphere?.radius || 1);
  geometry.scale(scale, scale, scale);
  return toCreasedNormals(geometry, CREASE_RADIANS).scale(1 / scale, 1 / scale, 1 / scale);
}

async function readTexture({ width, height, pixels, cube }: StoredTexture): Promise<Texture> {
  const data = await unpack(pixels);
  const face = (at: number) =>
    new DataTexture(
      data.subarray((at * data.length) / 6, ((at + 1) * data.length) / 6),
      width,
      width,
    );
  const texture = cube
    ? new CubeTexture([0, 1, 2, 3, 4, 5].map(face))
    : new DataTexture(data, width, height);
  if (!cube) texture.wrapS = texture.wrapT = RepeatWrapping;
  [texture.magFilter, texture.minFilter] = [LinearFilter, LinearMipmapLinearFilter];
  return Object.assign(texture, {
    colorSpace: SRGBColorSpace,
    generateMipmaps: true,
    needsUpdate: true,
  });
}

function geometryOf({ kind, size: [x = 0, y = 0, z = 0] }: Geom): BufferGeometry {
  // MuJoCo's capsules and cylinders lie along z, and three.js's along y.
  if (kind === "capsule")
    return new CapsuleGeometry(x, 2 * (z - x), ROUNDNESS / 4, ROUNDNESS).rotateX(Math.PI / 2);
  if (kind === "cylinder") return new CylinderGeometry(x, x, 2 * z, ROUNDNESS).rotateX(Math.PI / 2);
  if (kind === "box") return new BoxGeometry(2 * x, 2 * y, 2 * z);
  if (kind === "plane") return new PlaneGeometry(2 * (x || ENDLESS), 2 * (y || ENDLESS));
  return new SphereGeometry(1, 1.5 * ROUNDNESS, ROUNDNESS).rotateX(Math.PI / 2).scale(x, y, z);
}

function materialOf(geom: Geom, texture: Texture | undefined): MeshPhongMaterial {
  const [red = 1, green = 1, blue = 1, opacity = 1] = geom.color;
  const color = new Color().setRGB(red, green, blue, SRGBColorSpace);
  const material = new MeshPhongMaterial({ color, opacity, transparent: opacity < 1 });
  material.specular.setScalar(0.06);
  if (texture instanceof CubeTexture) wrapInCube(material, texture, geom.size);
  else if (texture) {
    const [across = 1, along = 1] = geom.repeat ?? [];
    material.map = texture.clone();
    // A stored texture's first row is its top, as a mesh's own coordinates have it.
    if (geom.kind !== "mesh") {
      const endless = geom.kind === "plane" && !geom.size[0] ? ENDLESS : 1;
      material.map.repeat.set(across * endless, -along * endless);
    }
  }
  return material;
}

/** Each point takes the colour that lies in its direction from the solid's middle. */
function wrapInCube(material: MeshPhongMaterial, cube: CubeTexture, size: number[]): void {
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, { cube: { value: cube }, size: { value: size } });
    shader.vertexShader = `uniform vec3 size; varying vec3 outward;\n${shader.vertexShader.replace(
      "#include <begin_vertex>",
      "$& \n outward = position / max(size, 1e-6);",
    )}`;
    shader.fragmentShader = `uniform samplerCube cube; varying vec3 outward;\n${shader.fragmentShader.replace(
      "#include <map_fragment>",
      "diffuseColor *= textureCube(cube, outward);",
    )}`;
  };
}

/** Floors are left out: the view draws them in the page's own colours. */
export async function buildBodies(world: World): Promise<Group[]> {
  const [meshes, textures] = await Promise.all([
    Promise.all(world.meshes.map(readMesh)),
    Promise.all(world.textures.map(readTexture)),
  ]);
  const bodies = world.bodies.map(() => new Group());
  for (const geom of world.geoms.filter(({ kind }) => kind !== "floor")) {
    const geometry = meshes[geom.mesh ?? -1] ?? geometryOf(geom);
    const solid = new Mesh(geometry, materialOf(geom, textures[geom.texture ?? -1]));
    solid.castShadow = geom.kind !== "plane" && !solid.material.transparent;
    solid.receiveShadow = !geom.body;
    place(solid, geom.place);
    bodies[geom.body]?.add(solid);
  }
  return bodies;
}
