const STARTS = { resume: "resume", reload: "resume", fork: "fork", new: "clear" };
const MOST_INPUTS = 20;

const textOf = (content) =>
  typeof content === "string" ? content : content.flatMap((part) => part.text ?? []).join("\n");

export default function (pi) {
  let briefing = "";
  let recalled = "";
  let inputs = []; // those whose message has not been written yet

  async function send(event, ctx, fields) {
    const answer = await run({
      hook_event_name: event,
      cwd: ctx.cwd,
      pid: process.pid,
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile(),
      attended: ctx.mode === "tui",
      ...fields,
    });
    if (answer.systemMessage) ctx.ui.notify(answer.systemMessage, "info");
    return { ...answer, ...answer.hookSpecificOutput };
  }

  const tool = (event, ctx, { toolName, input }, fields) =>
    isWatched(event, toolName)
      ? send(event, ctx, { tool_name: toolName, tool_input: input, ...fields })
      : {};
  const hint = (content) => ({ customType: "quoth", content, display: false });

  pi.on("session_start", async ({ reason }, ctx) => {
    const answer = await send("SessionStart", ctx, { source: STARTS[reason] ?? "startup" });
    briefing = answer.additionalContext ?? "";
  });

  pi.on("input", async ({ text, source, streamingBehavior }, ctx) => {
    const attended = ctx.mode === "tui" && source === "interactive";
    const answer = await send("UserPromptSubmit", ctx, { prompt: text, attended });
    if (answer.decision === "block") {
      if (ctx.hasUI) ctx.ui.notify(answer.reason, "error");
      else console.error(answer.reason);
      return { action: "handled" };
    }
    inputs = [...(streamingBehavior ? inputs.slice(-MOST_INPUTS) : []), { text, attended }];
    const context = answer.additionalContext ?? "";
    if (!streamingBehavior) recalled = context;
    else if (context) pi.sendMessage(hint(context), { deliverAs: streamingBehavior });
  });

  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    // It is in the system text of every request, so it outlasts compaction.
    if (briefing) systemPromptOptions.sections.memory_briefing = briefing;
    const message = recalled ? hint(recalled) : undefined;
    recalled = "";
    return { message };
  });

  // pi writes a typed prompt, a program's and an expanded template alike, so say which follows.
  pi.on("message_start", ({ message }) => {
    if (message.role !== "user") return;
    const text = textOf(message.content);
    const same = inputs.find((input) => input.text === text);
    const input = same ?? inputs.find((input) => input.text.startsWith("/")) ?? inputs[0];
    inputs = inputs.filter((other) => other !== input);
    const by = input?.attended ? "person" : "program";
    pi.appendEntry("quoth-input", same || !input ? { by } : { by, typed: input.text });
  });

  // A rewind is written only with the next entry, which may never come.
  pi.on("session_tree", async (_, ctx) => {
    pi.appendEntry("quoth-rewind");
    await send("Stop", ctx);
  });

  pi.on("tool_call", async (event, ctx) => {
    const answer = await tool("PreToolUse", ctx, event);
    const { permissionDecision: decision, permissionDecisionReason: reason } = answer;
    if (decision === "ask" && (await ctx.ui.confirm("Allow this?", reason))) return;
    if (decision) return { block: true, reason };
  });

  pi.on("tool_result", async (event, ctx) => {
    const { content, structuredContent, isError } = event;
    const result = { tool_response: textOf(content), failed: isError };
    const text = (await tool("PostToolUse", ctx, event, result)).additionalContext;
    if (text) return { content: [...content, { type: "text", text }], structuredContent };
  });

  pi.on("agent_settled", async (_, ctx) => void (await send("Stop", ctx)));
  pi.on("session_shutdown", async (_, ctx) => void (await send("SessionEnd", ctx)));
}
