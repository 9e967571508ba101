// A module of its own, so that the build keeps this large package apart until Docker is found.
export { default as Docker } from 'dockerode';
