import type { EstimateHost, EstimatePackets } from "./protocol";

/** Draws a packet now and at each change, but keeps the last drawing while there is no estimate. */
export function whenShown<Name extends keyof EstimatePackets>(
  host: EstimateHost,
  name: Name,
  draw: (packet: NonNullable<EstimatePackets[Name]>) => void,
): void {
  host.watch([name], () => {
    const packet = host.read(name);
    if (packet) draw(packet);
  });
}
