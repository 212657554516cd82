export const show = () => document.body.append("Thank you");
