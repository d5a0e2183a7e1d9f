// The decoder alone. The package's main file would bring the encoder too.
declare module 'draco3dgltf/draco_decoder_gltf_nodejs.js' {
  export default function create(options: { locateFile: () => string }): Promise<unknown>
}
