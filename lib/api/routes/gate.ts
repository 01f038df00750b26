import { z } from "zod";
import { jsonString } from "../../base/json.ts";
import { datasetOptionsSchema } from "../../dataset/dataset.ts";
import { askGate, gateRequestSchema, gateSchema } from "../../gate/gate.ts";
import { uploadDataset } from "../../labels/labelled-dataset.ts";
import { scratchStore } from "../../store/scratch-store.ts";
import { binary, datasetFileOf, json, route, router } from "../route.ts";

/** The spec may not name a stored dataset, because the gate's answers about it could reveal what it holds. */
export const gateQuestionSchema = gateRequestSchema.extend({
  spec: gateRequestSchema.shape.spec.omit({ dataset: true }),
  options: datasetOptionsSchema.default({}),
});

const fileSchema = z.instanceof(File).openapi(binary.schema);
const formSchema = z.object({
  question: jsonString
    .pipe(gateQuestionSchema)
    .describe("As JSON: the `spec` without its dataset, the `judge`, and the dataset's `options`."),
  file: z
    .union([fileSchema, z.array(fileSchema)])
    .optional()
    .describe("The dataset. Without it, a result on any dataset counts."),
});

export const gateRoute = router().openapi(
  route({
    operationId: "askGateAboutFile",
    summary: "Ask the gate about a dataset that is sent along and not stored. The gate's own key opens this route.",
    method: "post",
    path: "/gate",
    request: { body: { required: true, content: { "multipart/form-data": { schema: formSchema } } } },
    responses: { 200: json("Look at `open`.", gateSchema) },
  }),
  async (c) => {
    const { question, file = [] } = c.req.valid("form");
    const { options, spec, ...request } = question;
    const services = { ...c.env.host, store: scratchStore(c.env.host.store) };
    const files = await Promise.all([file].flat().map(datasetFileOf));
    const dataset = files.length > 0 ? await uploadDataset(services, files, options) : undefined;
    return c.json(await askGate(services, { ...request, spec: { ...spec, dataset: dataset?.id } }), 200);
  },
);
