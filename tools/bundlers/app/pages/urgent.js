export const show = () => document.body.append("Urgent");
