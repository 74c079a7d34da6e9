/** A see-through skin: clear where it faces the camera, so that only its outline shows. */

import { Color, ShaderMaterial } from "three";

/** Its opacity is `middle`, plus `rim` at the outline. A greater `sharpness` makes the outline thinner. */
export function shellMaterial(colour: string, middle = 0.03, rim = 0.5, sharpness = 2.5): ShaderMaterial {
  return new ShaderMaterial({
    uniforms: {
      colour: { value: new Color(colour) },
      strength: { value: 1 },
      middle: { value: middle },
      rim: { value: rim },
      sharpness: { value: sharpness },
    },
    transparent: true,
    depthWrite: false,
    vertexShader: `
      varying vec3 facing;
      void main() {
        facing = normalMatrix * normal;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
      }`,
    fragmentShader: `
      uniform vec3 colour;
      uniform float strength, middle, rim, sharpness;
      varying vec3 facing;
      void main() {
        float edge = pow(max(1.0 - abs(normalize(facing).z), 0.0), sharpness);
        gl_FragColor = vec4(colour, strength * (middle + rim * edge));
        #include <colorspace_fragment>
      }`,
  });
}
