// Applies a study's colour to the participant's panel.

/** Returns the CSS variables for a study's colour. Text on that colour is black or white, whichever can be read. */
export function colours(colour: string | null | undefined): Record<string, string> {
  if (!colour) return {};
  const [red = 0, green = 0, blue = 0] = [1, 3, 5].map((at) => {
    const value = Number.parseInt(colour.slice(at, at + 2), 16) / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  });
  const light = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179;
  return {
    "--cx-accent": colour,
    "--cx-on-accent": light ? "#000" : "#fff",
    "--cx-link": `color-mix(in srgb, ${colour} 45%, var(--cx-ink))`,
  };
}
