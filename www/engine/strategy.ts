// What the mesh's controls and the Sizes panel ask of the worker.

export const strategyApi = {};
