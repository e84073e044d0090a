// Sends requests about a project's folder to this Jupyter server.

import type { ProjectFolders } from "../docks/folderContract";
import { BASE } from "./bundle";

export const askFolder: ProjectFolders["ask"] = async (folder, type, request) => {
  const headers = { "X-XSRFToken": document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? "" };
  const options = { method: "POST", headers, body: JSON.stringify({ type, ...request }) };
  const response = await fetch(`${BASE}folder/${encodeURIComponent(folder)}`, options).catch(() => null);
  if (response?.ok) return response.json();
  const answer = await response?.json().catch(() => null);
  throw new Error(answer?.message ?? "Jupyter does not answer. Check that it is running, and that you are logged in.");
};
