// The shell commands on a finding's page.

const quoteShellArgument = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function renderCommands(finding, cluster) {
  if (finding.passes || !finding.domain.command) return null;
  const code = createElement("code", renderCommandWords(finding.domain.command));
  return createElement(
    ".commands",
    createElement(
      ".command",
      createElement("span", "Reproduce"),
      code,
      renderCopyButton("Copy", () => finding.domain.command, code),
    ),
    cluster?.acceptCommand && renderAcceptCommand(cluster.acceptCommand),
  );
}

/** Render a field for the reason. The command appears, and can be copied, once it has a value. */
function renderAcceptCommand(commandPrefix) {
  const input = createElement("input.reason", {
    type: "text",
    placeholder: "Type the reason to get the command",
    "aria-label": "Reason for accepting",
    oninput: updateCommand,
  });
  const code = createElement("code");
  // With `=`, a reason that starts with a dash is not parsed as an option.
  const buildCommand = () => `${commandPrefix} --reason=${quoteShellArgument(input.value.trim())}`;
  const button = renderCopyButton("Copy", buildCommand, code);
  function updateCommand() {
    button.disabled = code.hidden = input.value.trim() === "";
    setChildren(code, !code.hidden && renderCommandWords(buildCommand()));
  }
  updateCommand();
  return createElement(
    ".command.accept",
    createElement("span", "Accept cluster"),
    createElement("div", input, code),
    button,
  );
}

/** Render one element per word, because a browser would break a line after an option's dashes. */
function renderCommandWords(command) {
  return command
    .split(" ")
    .map((word, index) => [index > 0 && " ", createElement("bdo", { dir: "ltr" }, word)]);
}
