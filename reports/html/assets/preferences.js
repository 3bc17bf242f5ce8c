// The reader's preferences. They persist across findings, reloads and, in most browsers, reports.

const PREFERENCES_STORAGE_KEY = "pdfprobe.preferences";
const preferences = {
  theme: null, // null follows the system.
  viewerMode: "side-by-side",
  showOutlines: true,
  showWholePage: false,
  zoom: null, // null fits the selected region.
  ...loadPreferences(),
};

function loadPreferences() {
  try {
    return JSON.parse(localStorage.getItem(PREFERENCES_STORAGE_KEY));
  } catch {
    return null; // The browser blocks storage.
  }
}

function updatePreferences(changes) {
  Object.assign(preferences, changes);
  try {
    localStorage.setItem(PREFERENCES_STORAGE_KEY, JSON.stringify(preferences));
  } catch {
    // The browser blocks storage, so the preferences last until the next reload.
  }
}
