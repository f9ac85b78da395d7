"""Every command: its name, where it is in this package, and its line in the help."""

GROUPS: dict[str, dict[str, tuple[str, str]]] = {
    "Every day": {
        "brief": ("brief:brief", "Show the briefing"),
        "remember": ("memories:remember", "Store a memory"),
        "search": ("search:search", "Find memories, and with --deep, turns"),
        "due": ("memories:due", "List open todos and questions"),
        "show": ("evidence:show", "Show a memory with its evidence and history"),
        "status": ("status:status", "Show the last capture, the queue and any failure"),
    },
    "Memories": {
        "list": ("memories:list_", "List memories, newest first"),
        "close": ("memories:close", "Mark a memory as done or no longer true"),
        "reopen": ("memories:reopen", "Bring a closed memory back"),
        "supersede": ("memories:supersede", "Replace a memory with new words"),
        "pin": ("memories:pin", "Keep a memory in every briefing"),
    },
    "Capture": {
        "ingest": ("capture:ingest", "Read transcripts, or folders of them"),
        "backfill raw": ("capture:backfill_raw", "Store the turns of this project's past sessions"),
        "backfill summaries": ("capture:backfill_summaries", "Store and checkpoint past sessions"),
    },
    "Recall": {
        # Modes and profiles
    },
    "Evidence and rules": {
        "verify": ("evidence:verify", "Check every stored quote against its turn"),
        "anchor": ("grounding:anchor", "Tie a memory to a file or a symbol"),
        "fact": ("grounding:fact", "Store what a file says, for code to recheck"),
        "rule add": ("rules:add", "Add a rule, with the calls that it refuses"),
        "rule list": ("rules:list_", "List rules and how often each stopped a call"),
        "rule remove": ("rules:remove", "End a rule"),
    },
    "Review and sharing": {
        "pending": ("review:pending", "List what waits for your approval"),
        "review": ("review:review", "Walk the queue with single keys"),
        "approve": ("review:approve", "Make a proposal live"),
        "reject": ("review:reject", "Turn a proposal down for good"),
        "share": ("sharing:share", "Let more agents read a memory"),
        "unshare": ("sharing:unshare", "Take a share back"),
        "curate": ("sharing:curate", "Recheck a project's memories and pick some to share"),
        "forget": ("forget:forget", "Erase a memory, a session, a project or a text"),
        "block list": ("blocks:list_", "List the core blocks"),
        "block get": ("blocks:get", "Print a core block"),
        "block set": ("blocks:set_", "Replace a core block's text"),
        "block append": ("blocks:append", "Add to a core block"),
        "block clear": ("blocks:clear", "Empty a core block"),
        "block history": ("blocks:history", "List a core block's versions"),
        "send": ("letters:send", "Write a letter to another agent"),
        "inbox": ("letters:inbox", "Read new letters and posts"),
        "post": ("letters:post", "Leave a note for the agents that follow a topic"),
        "board list": ("letters:list_", "List the board's posts"),
        "board count": ("letters:count", "Count the board's posts"),
        "board clear": ("letters:clear", "Remove posts from this reader's board"),
        "board archive": ("letters:archive", "Move posts to this reader's archive"),
        "board follow": ("letters:follow", "Have a topic's posts delivered to this agent"),
    },
    "Guild": {
        "init": ("guild:init", "Name the guild and its owner"),
        "whoami": ("guild:whoami", "Show who is calling, and with what rights"),
        "guild show": ("guild:show", "Show the guild and its charter"),
        "guild home": ("guild:home", "Make a headquarters, where an agent manages the roster"),
        "agent list": ("agents:list_", "List the guild's agents"),
        "agent add": ("agents:add", "Add an agent that has no project"),
        "agent rename": ("agents:rename", "Rename an agent"),
        "agent retire": ("agents:retire", "Stop an agent from reading and writing"),
        "agent transfer": ("agents:transfer", "Hand an agent's whole estate to its successor"),
        "grant": ("agents:grant", "Give an agent a key or a clearance"),
        "revoke": ("agents:revoke", "Take a key or a clearance back"),
        "project list": ("projects:list_", "List the guild's projects"),
        "projects discover": ("discover:discover", "Find the projects where a host has run"),
        "project on": ("projects:on", "Remember a project"),
        "project off": ("projects:off", "Stop remembering a project"),
        "project link": ("projects:link", "Make two projects one"),
        "access": ("guild:access", "Show who can read a memory, and why"),
        "log": ("guild:log", "Show the audit trail"),
    },
    "Hosts": {
        "setup": ("setup:setup", "Connect your agent hosts to quoth, or disconnect them"),
    },
    "Connections": {
        # MCP, monitor, update
        "mcp": ("mcp:mcp", "Serve the memory tools to a host over stdio"),
        "monitor enable": ("monitor:enable", "Record a client's calls to an OpenAI-style API"),
        "monitor status": ("monitor:status", "Show the monitor's address and traces"),
        "monitor disable": ("monitor:disable", "Stop the monitor and delete its traces"),
        "update": ("update:update", "Upgrade quoth with the installer that installed it"),
        "update status": ("update:status", "Show how the last update went"),
        "update retry": ("update:retry", "Run a failed update again, in the background"),
    },
    "Moving data": {
        # Export, import, backup
        "import": ("importing:import_", "Bring in an export, or another product's memory"),
    },
    "Sync and teams": {
        # Clients
    },
    "Server and web page": {
        # Serving
        "serve": ("serve:serve", "Run the server: REST, remote MCP, sync and the web page"),
        "token create": ("tokens:create", "Make a token for a person, an agent or a sandbox"),
        "token list": ("tokens:list_", "List the server's tokens and sign-ins"),
        "token revoke": ("tokens:revoke", "End a token or a sign-in"),
        "database move": ("database:move", "Move a stopped server from SQLite to PostgreSQL"),
        "github allow": ("github:allow", "Let a GitHub account sign in to the server"),
        "github list": ("github:list_", "List the GitHub accounts that may sign in"),
        "github remove": ("github:remove", "Stop a GitHub account from signing in"),
    },
    "Health and settings": {
        "stats": ("status:stats", "Count what is stored"),
        "config list": ("config:list_", "Show every setting"),
        "config set": ("config:set_", "Change a setting"),
        "config unset": ("config:unset", "Give a setting its default again"),
    },
}

COMMANDS = {name: entry for group in GROUPS.values() for name, entry in group.items()}
