texture<float, 2, cudaReadModeElementType> image;

__global__ void blur(float *out) { *out = tex2D(image, 0.5f, 0.5f); }
