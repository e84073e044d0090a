// The panels' icons.

const PATHS = {
  up: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  stop: "M8 8h8v8H8zM10 10h4v4h-4zM12 10v4",
  spark: "M12 3c.7 5.4 3.6 8.3 9 9-5.4.7-8.3 3.6-9 9-.7-5.4-3.6-8.3-9-9 5.4-.7 8.3-3.6 9-9z",
  home: "M4 11l8-7 8 7M6 9.5V20h12V9.5",
  reload: "M19.5 12a7.5 7.5 0 1 1-2.6-5.7L19.5 9M19.5 4v5h-5",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  alert: "M12 4 2.5 20h19zM12 10v4M12 17v.1",
  hidden: "M3 12c5-8 13-8 18 0-5 8-13 8-18 0zM4 20 20 4",
  thumb: "M3 11h4v9H3zM7 11l4-8a2.5 2.5 0 0 1 2.5 3L13 9h6a2 2 0 0 1 2 2.4l-1.4 7A2 2 0 0 1 17.6 20H7",
  check: "M5 12.5l4.5 4.5L19 7",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 20 20",
  pencil: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  prompt: "M5 7l5 5-5 5M12 18h7",
  ring: "M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14z",
  chevron: "M9 6l6 6-6 6",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  clip: "M20 11.5l-8 8a5 5 0 0 1-7-7l8.5-8.5a3.3 3.3 0 0 1 4.7 4.7l-8.4 8.4a1.7 1.7 0 0 1-2.4-2.4L15 7",
  save: "M12 4v11M7 11l5 5 5-5M5 20h14",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  screen: "M3 5h18v11H3zM9 20h6M12 16v4",
  talk: "M4 5h16v11H11l-4 4v-4H4z",
};

export type IconName = keyof typeof PATHS;

/** Draws an icon by name. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="cx-icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
