// Takes the participant's link out of the page's address, and keeps it for this tab.

import { Stored } from "../common/storage";

export interface Invitation {
  seat: string;
  /** What a recruiter has added to an open link, before the # or after it. */
  query: string;
}

const IN_ADDRESS = /[#&]assistant=([0-9a-f]+)(?:[?&](.*))?$/;

/** Keeps the link of one study. */
export class Invitations {
  private readonly stored: Stored<Invitation>;

  constructor(study: string) {
    this.stored = new Stored(`assistant:link:${study}`);
  }

  /** Returns the link in the address, if there is one. It is taken out before the page's own scripts can log it. */
  take(): Invitation | null {
    const found = IN_ADDRESS.exec(location.href);
    if (!found?.[1]) return null;
    const invitation = { seat: found[1], query: [location.search.slice(1), found[2] ?? ""].join("&") };
    this.keep(invitation);
    history.replaceState(history.state, "", location.href.slice(0, found.index));
    return invitation;
  }

  current(): Invitation | null {
    return this.take() ?? this.stored.read();
  }

  keep(invitation: Invitation): void {
    this.stored.write(invitation);
  }
}
