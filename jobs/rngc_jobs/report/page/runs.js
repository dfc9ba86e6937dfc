// Whether two months were computed alike.

import { listed } from "words";

// In words, what sets a month's run apart from the one before. Empty if they are alike.
export function differences(before, run) {
  const keys = new Set([...Object.keys(before.settings), ...Object.keys(run.settings)]);
  const settings = [...keys].filter(
    (key) => JSON.stringify(before.settings[key]) !== JSON.stringify(run.settings[key]),
  );
  return listed(
    [
      (before.version !== run.version || before.hasMinutes !== run.hasMinutes) &&
        "another version of rngc",
      settings.length && `other settings (${settings.join(", ")})`,
    ].filter(Boolean),
  );
}
