/** A share in as few characters as will do: "14%", "<1%". */
export function brief(share: number): string {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}
