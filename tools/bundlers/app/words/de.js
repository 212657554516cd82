export const title = "Laden";
