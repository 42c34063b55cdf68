// Uses the server through MCP's TypeScript SDK, which checks every result against the tool's output schema.
// The argument is one server's entry from a client configuration.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const server = JSON.parse(process.argv[2]);
const client = new Client({ name: "test", version: "1" });
await client.connect(
  server.url
    ? new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } })
    : new StdioClientTransport(server),
);

const { tools } = await client.listTools();
async function call(verb, args) {
  const { name } = tools.find((tool) => tool.name.slice("todos.".length) === verb);
  return (await client.callTool({ name, arguments: args })).structuredContent;
}

const repeat = { frequency: "weekly" };
const { id } = await call("create", { title: "from TypeScript", due_date: "2100-01-01T09:00", repeat });
await call("update", { id, status: "completed" });
const { total } = await call("list", {});
const missing = (await call("get", { id: 99 })).code;
console.log(JSON.stringify({ total, missing, dotted: tools.some((tool) => tool.name.includes(".")) }));
await client.close();
