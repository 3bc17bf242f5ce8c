// The entry point: routing, keyboard shortcuts, the search field and the theme.

const OVERVIEW_URL = "#/";
// The navigation tab for each page that has no tab of its own.
const PARENT_TABS = new Map([
  ["cluster", ""],
  ["document", "documents"],
]);
const SEARCH_EXIT_KEYS = ["Enter", "ArrowDown", "Escape"];
const GLOBAL_SHORTCUTS = new Map([
  ["j", () => moveSelection(1)],
  ["k", () => moveSelection(-1)],
  ["/", focusSearchInput],
  ["t", toggleTheme],
  ["?", showShortcutDialog],
]);

const mainElement = document.getElementById("main");
const searchInput = document.getElementById("search");
const shortcutDialog = document.getElementById("shortcuts");
const scrollPositions = new Map();
let lastListUrl = OVERVIEW_URL;
let currentPage = { url: null, name: null };
let latestRenderId = 0;

function renderPage({ segments: [pageName, ...parameters], query }) {
  if (pageName === "cluster") return renderClusterPage(parameters, query, lastListUrl);
  if (pageName === "document") return renderDocumentPage(parameters, query, lastListUrl);
  if (pageName === "run") return renderRunPage();
  lastListUrl = location.hash || OVERVIEW_URL;
  return pageName === "documents" ? renderDocumentsPage(query) : renderOverviewPage(query);
}

/** Display the page for the current URL fragment. */
async function showCurrentRoute() {
  const renderId = ++latestRenderId;
  const focusedFilter = document.activeElement.dataset.filter;
  let route = { segments: [""], query: {} };
  let content;
  mainElement.setAttribute("aria-busy", "true");
  try {
    route = parseCurrentRoute();
    content = await renderPage(route);
  } catch (error) {
    const overviewLink = createElement("a", { href: OVERVIEW_URL }, "Back to the overview");
    content = createElement("p.empty", { role: "alert" }, error.message, " ", overviewLink);
  }
  // The user navigated again while a shard was loading.
  if (renderId !== latestRenderId) return;

  const previousPage = currentPage;
  const focusedItemUrl = document.activeElement.closest("[data-item]")?.hash;
  scrollPositions.set(previousPage.url, scrollY);
  currentPage = { url: location.hash || OVERVIEW_URL, name: route.segments[0] };
  const hasPageChanged = currentPage.name !== previousPage.name;
  setChildren(mainElement, content);
  mainElement.setAttribute("aria-busy", "false");
  highlightTab(currentPage.name);
  if (document.activeElement !== searchInput) searchInput.value = route.query.q ?? "";
  mainElement.querySelectorAll(".list").forEach(scrollToCurrentItem);
  if (hasPageChanged) scrollTo(0, scrollPositions.get(currentPage.url) ?? 0);
  restoreFocus({
    filter: focusedFilter,
    itemUrl: hasPageChanged ? previousPage.url : focusedItemUrl,
  });
}

function highlightTab(pageName) {
  const tabName = PARENT_TABS.get(pageName) ?? pageName;
  for (const tab of document.querySelectorAll("[data-tab]")) {
    tab.setAttribute("aria-current", tab.dataset.tab === tabName);
  }
}

/** Focus the filter that was activated, or the item of `itemUrl`, which was focused or closed. */
function restoreFocus({ filter, itemUrl }) {
  if (document.activeElement === searchInput) return;
  // `#/cluster/ID` or `#/document/NAME` identifies an item, whatever follows it.
  const getItemKey = (url) => url?.split("?")[0].split("/").slice(0, 3).join("/");
  const isActivatedFilter = (link) => filter !== undefined && link.dataset.filter === filter;
  const isItem = (link) =>
    link.matches(".card, td a") && getItemKey(link.hash) === getItemKey(itemUrl);
  const links = [...mainElement.querySelectorAll("a")];
  links
    .find((link) => isActivatedFilter(link) || isItem(link))
    ?.focus({ preventScroll: true });
}

/** Move by `offset` items. In a side list this opens the item; elsewhere it focuses the item. */
function moveSelection(offset) {
  const listItems = () => [...mainElement.querySelectorAll("[data-item]")];
  if (offset > 0 && listItems().at(-1) === document.activeElement) {
    mainElement.querySelector(".show-more:not([hidden])")?.click();
  }
  const items = listItems();
  const hasSideList = mainElement.querySelector(".list") !== null;
  const currentIndex = hasSideList
    ? items.findIndex((item) => item.hasAttribute("aria-current"))
    : items.indexOf(document.activeElement);
  const targetItem = items[currentIndex < 0 ? 0 : currentIndex + offset];
  if (hasSideList) targetItem?.click();
  else targetItem?.focus();
}

function focusSearchInput() {
  searchInput.focus();
  searchInput.select();
}

function showShortcutDialog() {
  shortcutDialog.showModal();
}

function toggleTheme() {
  const isDark = preferences.theme
    ? preferences.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  updatePreferences({ theme: isDark ? "light" : "dark" });
  applyTheme();
}

function applyTheme() {
  if (preferences.theme) document.documentElement.dataset.theme = preferences.theme;
}

async function focusFirstResult() {
  searchInput.blur();
  // The results of the last keystroke may not be displayed yet.
  await waitForCurrentRoute();
  mainElement.querySelector("[data-item]")?.focus();
}

async function waitForCurrentRoute() {
  while (currentPage.url !== (location.hash || OVERVIEW_URL)) {
    await new Promise(requestAnimationFrame);
  }
}

function handleKeyDown(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || shortcutDialog.open) return;
  if (event.target.matches("input:not([type=range])")) {
    const leavesSearch = event.target === searchInput && SEARCH_EXIT_KEYS.includes(event.key);
    // The default action of Escape would clear the search.
    if (leavesSearch) event.preventDefault();
    if (leavesSearch && event.key !== "Escape") focusFirstResult();
    else if (event.key === "Escape") event.target.blur();
    return;
  }
  const runShortcut = GLOBAL_SHORTCUTS.get(event.key);
  // A page declares its own shortcuts with the `data-key` attribute.
  const control = [...mainElement.querySelectorAll("[data-key]")].find(
    (element) => element.dataset.key === event.key,
  );
  if (!runShortcut && !control) return;
  event.preventDefault();
  if (runShortcut) runShortcut();
  else control.click();
}

function handleSearchInput() {
  const targetPage = currentPage.name.startsWith("document") ? "documents" : "";
  const searchQuery = { q: searchInput.value.trim() };
  if (currentPage.name === targetPage) {
    // Keep the filters, and add no history entry for each keystroke.
    location.replace(buildRouteUrl([targetPage], { ...parseCurrentRoute().query, ...searchQuery }));
  } else {
    location.assign(buildRouteUrl([targetPage], searchQuery));
  }
}

document.addEventListener("keydown", handleKeyDown);
searchInput.addEventListener("input", handleSearchInput);
document.getElementById("theme").addEventListener("click", toggleTheme);
document.getElementById("help").addEventListener("click", showShortcutDialog);
addEventListener("hashchange", showCurrentRoute);
applyTheme();
showCurrentRoute();
