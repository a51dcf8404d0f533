// Sets up each closed library, and makes the compute call that its argument names. It needs no CUDA toolkit.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef void *handle;
int cublasCreate_v2(handle *), cublasDestroy_v2(handle), cublasSetMathMode(handle, int), cublasGetMathMode(handle, int *);
int cublasSetMatrix(int, int, int, const void *, int, void *, int), cublasSgemm_v2(handle);
int cublasGetVector(int, int, const void *, int, void *, int);
int cublasLtCreate(handle *), cublasLtMatmulDescCreate(handle *, int, int), cublasLtMatmulDescDestroy(handle);
int cublasLtMatmul(handle), cudnnCreate(handle *), cudnnCreateTensorDescriptor(handle *), cudnnSetTensor(handle);
int cudnnSetTensor4dDescriptor(handle, int, int, int, int, int, int), cudnnSetStream(handle, handle);
const char *cublasGetStatusName(int), *cudnnGetErrorString(int);

int main(int count, char **arguments) {
  handle blas, lt, dnn, matmul, tensor, matrix;
  int (*allocate)(handle *, size_t) = dlsym(dlopen("libcudart.so.13", RTLD_LAZY), "cudaMalloc");
  int mode, columns[] = {1, 2, -1, 3, 4, -1}, row[2];
  if (cublasCreate_v2(&blas) || cublasSetMathMode(blas, 3) || cublasGetMathMode(blas, &mode) || allocate(&matrix, 16) ||
      cublasSetMatrix(2, 2, 4, columns, 3, matrix, 2) || cublasGetVector(2, 4, matrix, 2, row, 1) ||
      cublasLtCreate(&lt) || cublasLtMatmulDescCreate(&matmul, 68, 0) || cublasLtMatmulDescDestroy(matmul) ||
      cudnnCreate(&dnn) || cudnnCreateTensorDescriptor(&tensor) || cudnnSetTensor4dDescriptor(tensor, 0, 0, 1, 2, 3, 4))
    return 2;
  printf("mode %d, row %d %d, %s\n", mode, row[0], row[1], cublasGetStatusName(cublasGetMathMode(blas, NULL)));
  if (count > 1 && !strcmp(arguments[1], "cublasSgemm_v2")) cublasSgemm_v2(blas);
  if (count > 1 && !strcmp(arguments[1], "cublasLtMatmul")) cublasLtMatmul(lt);
  if (count > 1 && !strcmp(arguments[1], "cudnnSetTensor")) cudnnSetTensor(dnn);
  cublasDestroy_v2(blas);
  printf("%s, %s\n", cublasGetStatusName(cublasSetMathMode(blas, 0)), cudnnGetErrorString(cudnnSetStream(NULL, NULL)));
}
