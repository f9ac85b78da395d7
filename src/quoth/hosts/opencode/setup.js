// OpenCode 1 calls `server`, and OpenCode 2 `setup`.
const TURN_ENDS = /^session\.execution\.(succeeded|failed|interrupted)$/;

function hooks(cwd, parentOf, notify) {
  const sessions = new Map();

  async function send(event, id, parent, fields) {
    const who = parent ? { session_id: parent, agent_id: id } : { session_id: id };
    const answer = await run({ hook_event_name: event, cwd, ...who, ...fields });
    const specific = answer.hookSpecificOutput ?? {};
    if (answer.systemMessage) notify(answer.systemMessage);
    const refusal = answer.reason ?? specific.permissionDecisionReason;
    if (refusal) throw new Error(refusal);
    return specific.additionalContext ?? "";
  }

  async function begin(id) {
    const parent = await parentOf(id).catch(() => undefined);
    return { parent, briefing: await send(parent ? "SubagentStart" : "SessionStart", id, parent) };
  }

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, begin(id));
    return sessions.get(id);
  }

  const tell = async (event, id, fields) => send(event, id, (await session(id)).parent, fields);
  const tool = (event, id, tool_name, tool_input, fields) =>
    isWatched(event, tool_name) ? tell(event, id, { tool_name, tool_input, ...fields }) : "";

  return {
    // It is in the system text of every request, so it outlasts compaction.
    briefing: async (id) => (id ? (await session(id)).briefing : ""),
    prompt: (id, prompt) => tell("UserPromptSubmit", id, { prompt }),
    before: (id, name, input) => tool("PreToolUse", id, name, input),
    after: (id, name, input, tool_response, exit) =>
      tool("PostToolUse", id, name, input, { tool_response, failed: Boolean(exit) }),
    turnEnd: (id) => sessions.has(id) && tell("Stop", id),
    end: () => Promise.all([...sessions.keys()].map((id) => tell("SessionEnd", id))),
  };
}

const words = (parts) => parts.filter((p) => p.type === "text" && !p.synthetic).map((p) => p.text);

async function server({ client, directory }) {
  const quoth = hooks(
    directory,
    async (id) => (await client.session.get({ path: { id } })).data.parentID,
    (message) => client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {}),
  );
  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      const text = await quoth.prompt(sessionID, words(parts).join("\n"));
      const ids = { id: `${parts.at(-1)?.id ?? "prt_"}q`, messageID: message.id, sessionID };
      if (text) parts.push({ ...ids, type: "text", synthetic: true, text });
    },
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const text = await quoth.briefing(sessionID);
      if (text) system.push(text);
    },
    async "tool.execute.before"({ sessionID, tool }, { args }) {
      await quoth.before(sessionID, tool, args);
    },
    async "tool.execute.after"({ sessionID, tool, args }, result) {
      const text = await quoth.after(sessionID, tool, args, result?.output, result?.metadata?.exit);
      if (text) result.output += `\n\n${text}`;
    },
    async event({ event }) {
      if (event.type === "session.idle") await quoth.turnEnd(event.properties.sessionID);
    },
    dispose: quoth.end,
  };
}

async function setup(ctx) {
  if (!ctx.session?.hook) return; // OpenCode 1 calls this too, with less to offer
  const parentOf = async (sessionID) => (await ctx.session.get({ sessionID })).parentID;
  const quoth = hooks(ctx.location.directory, parentOf, () => {});
  const recalled = new Map(); // by the prompt that it answers

  await ctx.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    const text = await quoth.prompt(sessionID, prompt.text);
    if (text) recalled.set(messageID, text);
  });
  await ctx.session.hook("context", async ({ sessionID, system, messages }) => {
    const briefing = await quoth.briefing(sessionID);
    if (briefing) system.push({ type: "text", text: briefing });
    for (const { id, content } of messages) {
      const text = recalled.get(id);
      if (text && content.at(-1)?.text !== text) content.push({ type: "text", text });
    }
  });
  await ctx.tool.hook("execute.before", async ({ sessionID, tool, input }) => {
    await quoth.before(sessionID, tool, input);
  });
  await ctx.tool.hook("execute.after", async ({ sessionID, tool, input, result }) => {
    if (!Array.isArray(result?.content)) return;
    const output = words(result.content).join("\n");
    const text = await quoth.after(sessionID, tool, input, output, result.metadata?.exit);
    if (text) result.content.push({ type: "text", text });
  });

  const stop = new AbortController();
  (async () => {
    for await (const event of ctx.event.subscribe({ signal: stop.signal })) {
      if (TURN_ENDS.test(event.type)) await quoth.turnEnd(event.data.sessionID);
    }
  })().catch(() => {});
  return async () => {
    stop.abort();
    await quoth.end();
  };
}

export default { id: "quoth", server, setup };
