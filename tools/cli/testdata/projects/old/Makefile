# As projects were built around 2012: for GPUs that nvcc has forgotten, and linked statically by the C compiler.
old: kernel.o main.o
	$(CC) kernel.o main.o -o $@ -L$(CUDA_PATH)/lib64 -L$(CUDA_PATH)/lib -lcudart_static -lnvToolsExt -lcuda -ldl -lrt

kernel.o: kernel.cu
	$(CUDA_PATH)/bin/nvcc -gencode=arch=compute_10,code=\"sm_10,compute_10\" --options-file flags.txt -c $<

main.o: main.cpp
	$(CXX) -Wall -Wextra -pedantic -Werror -I$(CUDA_INCLUDE) -c $<
