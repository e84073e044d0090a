// The way from an app's frame to the panel around it.

import { type FromApp, RELOAD } from "../contract";

// Taken now, since an app may have a variable of this name.
const around = window.parent;

export function tell(message: FromApp): void {
  around.postMessage(message, "*");
}

/** Calls `listener` when the panel asks for a reload. The app does not hear of that. */
export function onReload(listener: () => void): void {
  addEventListener("message", (event) => {
    if (event.source !== around || event.data !== RELOAD) return;
    event.stopImmediatePropagation();
    listener();
  });
}

/** Keeps an app that focuses a field as it loads from taking the keyboard from whoever is typing beside it. */
export function leaveFocusOutside(): void {
  for (const owner of [HTMLElement.prototype, window]) {
    const usual = owner.focus;
    owner.focus = function (this: unknown, ...options: unknown[]) {
      if (document.hasFocus()) Reflect.apply(usual, this, options);
    };
  }
}
