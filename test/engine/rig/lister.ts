// The process in which list-functions.ts loads an app.
import { loadApp } from "./app.ts";

process.once("disconnect", process.exit);
process.send?.((await loadApp(process.cwd())).functions);
