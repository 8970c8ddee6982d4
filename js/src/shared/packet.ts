/** What critickit/widgets/packets.py sends: JSON, with its arrays as binary buffers. */
export interface Packet {
  text: string;
  buffers: ArrayBufferView[];
}

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** `once` gives a value that travelled on its own, such as a card, by its key. */
export function unpack({ text, buffers }: Packet, once?: (key: string) => unknown): unknown {
  const decode = (value: unknown): unknown => {
    if (value === null || typeof value !== "object") return value;
    if ("$once" in value) return once?.(value.$once as string);
    if ("$array" in value && "buffer" in value) {
      const { buffer, byteOffset, byteLength } = buffers[value.buffer as number] as ArrayBufferView;
      // A copy, since a typed array must start at a multiple of its element's size.
      const bytes = buffer.slice(byteOffset, byteOffset + byteLength) as ArrayBuffer;
      return new ARRAYS[value.$array as keyof typeof ARRAYS](bytes);
    }
    const entries = value as Record<string, unknown>;
    for (const key in entries) entries[key] = decode(entries[key]);
    return entries;
  };
  return decode(JSON.parse(text));
}
